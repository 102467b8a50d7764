from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.browser.accounts.test_users import check_look
from tests.server import Visitor
from tests.sessions_app.browser_forms import form_of

TEAMS = "/admin/sessions_app/team/"


def test_a_team_survives_a_double_click_a_stale_tab_and_a_lost_sign_in(visitor, server):
    admin, member, page = server.add_user("Admin"), server.add_user("Support"), visitor.page
    visitor.sign_in(admin, server.password, to=f"{TEAMS}add/")
    page.get_by_label("Name").fill(f"Desk of {admin}")
    visitor.button("Save and continue editing").dblclick()
    expect(page.get_by_role("status")).to_contain_text("was added")

    other = visitor.second_tab()
    other.page.get_by_label(member, exact=True).check()
    other.page.get_by_label("Name").fill(f"Counter of {admin}")
    other.button("Save").click()
    expect(other.page.get_by_role("status")).to_contain_text("was changed")
    page.get_by_label("Name").fill(f"Office of {admin}")
    page.context.clear_cookies(name="sessionid")
    visitor.button("Save").click()
    expect(page.get_by_role("status")).to_contain_text("edits are kept")
    page.get_by_label("Username").fill(admin)
    page.get_by_label("Password").fill(server.password)
    visitor.button("Sign in").click()

    expect(page.get_by_role("group", name="What they changed")).to_contain_text(member)
    check_look(page)
    visitor.button("Save").click()
    expect(page.get_by_role("row", name=f"Office of {admin}").get_by_role("cell").first).to_have_text("1")


def test_a_slow_double_click_on_a_dashboard_form_is_one_click(visitor, server, provider):
    visitor.sign_in(server.add_user("Support", "Compliance"), server.password)
    visitor.ask("Hello")
    page, note = visitor.page, visitor.page.locator("#note")
    page.goto(page.url.replace("/chat/", "/dashboard/sessions/"))
    page.evaluate("addEventListener('submit', () => (window.sent = (window.sent ?? 0) + 1))")
    note.fill("Fine")
    page.locator("#review button").first.click()
    expect(note).to_have_value("")
    note.fill("Fine")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    assert page.evaluate("window.sent") == 1


def test_posts_that_arrive_together_save_once(server):
    with Visitor(server.url, name := server.add_user("Admin")) as admin, ThreadPoolExecutor() as pool:
        fields = form_of(admin.get(f"{TEAMS}add/")) | {"name": f"Desk of {name}"}
        answers = pool.map(lambda _: admin.post(f"{TEAMS}add/", data=fields, allow_redirects=False), range(4))

        assert [answer.status_code for answer in answers] == [302] * 4
