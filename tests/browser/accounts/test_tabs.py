"""What a browser's other tabs show when its sign-in changes."""

from playwright.sync_api import expect

from tests.browser.chat_page import Wire
from tests.server import camp

NEW_PASSWORD = "plum-harbour-71"


def test_signing_out_leaves_only_drafts_which_wait_for_their_author(visitor, server):
    author = server.add_user("Support")
    visitor.sign_in(author, server.password)
    empty = visitor.second_tab()
    visitor.ask("My name is Michael Torres.")
    empty.page.reload()
    expect(empty.sessions).to_contain_text("Torres")
    other = visitor.second_tab()
    other.expect_status("done")
    other.box.fill("half a thought")
    other.turns.first.get_by_role("button", name="Edit").click()

    visitor.button("Sign out").click()
    for tab in (empty, other):
        expect(tab.page.get_by_text("You are signed out")).to_be_visible()
        assert "Torres" not in tab.page.content()
    other.box.press("Enter")
    expect(other.box).to_have_value("half a thought")

    visitor.sign_in(server.add_user("Support"), server.password)
    expect(other.page.get_by_text("Somebody else has signed in")).to_be_visible()
    expect(other.box).to_be_hidden()

    visitor.sign_in(author, server.password)
    expect(empty.sessions).to_contain_text("Torres")
    expect(other.turns).to_have_count(1)
    other.box.press("Enter")
    expect(other.turns).to_have_count(2)
    empty.ask("Hello")


def test_other_pages_leave_unless_they_hold_unsaved_work(visitor, server):
    visitor.sign_in("admin", server.password)
    audit, form = visitor.second_tab().page, visitor.second_tab().page
    audit.goto("/dashboard/audit/")
    form.goto("/admin/sessions_app/team/add/")
    form.get_by_label("Name").first.fill("Night shift")

    visitor.button("Sign out").click()
    audit.wait_for_url("**/login/?next=/dashboard/audit/")
    expect(form.get_by_text("You are signed out")).to_be_visible()
    visitor.sign_in("admin", server.password)
    expect(form.get_by_text("You are signed out")).to_be_hidden()
    form.get_by_label("Name").first.press("Enter")

    expect(form.get_by_role("status")).to_contain_text("Night shift")


def test_a_password_change_leaves_this_browsers_chat_open(newcomer, server):
    newcomer.ask("first")
    newcomer.page.evaluate("addEventListener('signed-out', () => { window.wasSignedOut = true; })")
    page = newcomer.second_tab().page
    page.goto("/password/")
    for name, password in {"old_password": server.password, "new_password1": NEW_PASSWORD}.items():
        page.locator(f"[name={name}]").fill(password)
    page.locator("[name=new_password2]").fill(NEW_PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your password is changed")).to_be_visible()

    newcomer.ask("second")
    assert not newcomer.page.evaluate("window.wasSignedOut")


def test_an_erased_session_says_so_and_keeps_the_draft(newcomer, server):
    newcomer.ask("Write to ysolde.k@example.org")
    newcomer.box.fill("half a thought")

    assert camp(server.data_dir, "erase", "ysolde.k@example.org", "--reason", "Asked", "--yes").returncode == 0
    # Another process cannot tell the page, which would otherwise find out at its next heartbeat.
    newcomer.page.evaluate("document.querySelector('[data-action=retry]')?.click()")

    expect(newcomer.page.get_by_text("This session has been erased, on request")).to_be_visible()
    expect(newcomer.page.locator("body")).not_to_contain_text("ysolde")
    expect(newcomer.page.locator("#signed-out")).to_be_hidden()
    expect(newcomer.box).to_have_value("half a thought")


def test_a_sign_in_that_lapses_while_offline_gives_back_the_unsent_message(newcomer):
    wire = Wire(newcomer.page)
    newcomer.ask("first")
    wire.cut()
    newcomer.send("second")
    newcomer.post("/logout/")

    expect(newcomer.page.get_by_text("You are signed out")).to_be_visible()
    expect(newcomer.box).to_have_value("second")
