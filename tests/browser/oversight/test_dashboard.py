import pytest
from django.template.defaultfilters import floatformat
from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE
from tests.browser.test_accessibility import NARROW, serious_faults

REAL = ("Michael", "Torres", "Chase", "Austin", "4872", "512-34-7891")


@pytest.fixture
def officer(open_browser, server):
    officer = open_browser(server)
    officer.sign_in(server.add_user("Compliance"), server.password)
    return officer


def session_path(chat):
    return f"/dashboard/sessions/{chat.page.url.split('/')[-2]}/"


def test_an_officer_watches_a_band_change_replays_it_reveals_a_value_and_finds_that_in_the_trail(chat, officer):
    page, received = officer.page, []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    page.on("response", lambda response: "/dashboard/" in response.url and response.ok and received.append(response))
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.locator("#live-state")).to_have_text("Live")

    for text in WORKED_EXAMPLE[:2]:
        chat.ask(text)
    row = page.locator("#list tr", has=page.locator(f'a[href="{session_path(chat)}"]'))
    expect(row).to_contain_text("0.60")
    row.get_by_role("link").click()
    expect(page.locator("#band")).to_have_text("LOW 0.60")
    received.clear()
    for text in WORKED_EXAMPLE[2:]:
        chat.ask(text)
    expect(page.locator("#band")).to_have_text("CRITICAL 7.37")
    expect(page.locator("#shares tfoot")).to_contain_text("7.370")
    expect(page.locator("#graph .point")).to_have_count(5)
    expect(page.locator("#graph .textpoint", has_text="left in clear")).to_contain_text(["Name"])
    first_node = page.locator("#graph .point").first.get_attribute("transform")

    page.get_by_label("Turn", exact=True).fill("3")
    expect(page.locator("#graph .point")).to_have_count(3)
    assert page.locator("#graph .point").first.get_attribute("transform") == first_node
    contributions = page.locator("#shares tbody td:last-child").all_inner_texts()
    assert sum(map(float, contributions)) == pytest.approx(2.96)

    expect(page.locator("#verdict")).to_contain_text("1 detected value reached the provider in clear")
    page.locator("#verdict").get_by_role("link", name="request 2").click()
    expect(page.locator("#request-2")).to_contain_text("sent in clear")
    seen = page.content() + "".join(item if isinstance(item, str) else item.text() for item in received)
    assert [value for value in REAL if value in seen] == []
    assert serious_faults(page) == []

    officer.button("Reveal", page.locator("#vault tr", has_text="Name")).click()
    page.get_by_label("Reason").fill("Complaint from Michael Torres")
    officer.button("Reveal", officer.dialog).click()
    for place in ("#vault", "#turn-2", "#request-2"):
        expect(page.locator(place)).to_contain_text("Michael Torres")
    assert "Austin" not in page.content()
    officer.button("Hide real values").click()
    assert "Torres" not in page.content()

    page.get_by_role("link", name="Its audit trail").click()
    expect(page.get_by_role("row").filter(has_text="Value revealed")).to_contain_text("Complaint from [Name]")
    expect(page.get_by_role("row").filter(has_text="Session viewed")).to_have_count(1)
    assert serious_faults(page) == []


def test_an_officer_acknowledges_an_alert_and_clears_a_session_from_the_queue(chat, officer):
    page = officer.page
    chat.ask("<img src=x onerror=alert(1)> My name is Michael Torres.")
    chat.ask("Austin, Texas, SSN 512-34-7891")
    link = f'a[href="{session_path(chat)}"]'
    alert = page.locator(".alert", has=page.locator(link))
    expect(alert).to_contain_text("A session reached CRITICAL")
    assert serious_faults(page) == []
    officer.button("Acknowledge", alert).click()
    expect(alert).to_have_count(0)

    page.get_by_label("CPE", exact=True).select_option("LOW")
    officer.button("Apply").click()
    expect(page).to_have_url("/dashboard/?band=LOW#sessions")
    expect(page.locator(f"#list {link}")).to_have_count(0)
    page.set_viewport_size(NARROW)
    page.reload()
    assert page.locator("html").evaluate("node => node.scrollWidth - node.clientWidth") == 0

    page.get_by_role("link", name="Review queue").click()
    page.locator(link).click()
    expect(page.locator("#turn-1")).to_contain_text("<img src=x")
    assert page.locator("html").evaluate("node => node.scrollWidth - node.clientWidth") == 0
    page.get_by_label("Note").fill("Blocked as it should be")
    officer.button("Clear").click()
    expect(page.locator("#reviews")).to_contain_text("Blocked as it should be")
    page.get_by_role("link", name="Review queue").click()
    expect(page.get_by_role("heading", name="Review queue")).to_be_visible()
    expect(page.locator(link)).to_have_count(0)


def test_an_unsent_note_waits_out_of_sight_for_the_next_sign_in(chat, officer, server):
    page, name = officer.page, officer.page.locator(".account span").inner_text()
    chat.ask("My name is Michael Torres.")
    page.goto(session_path(chat))
    page.locator("[data-reveal='']").click()
    page.get_by_label("Reason").fill("Complaint")
    officer.button("Reveal", officer.dialog).click()
    expect(page.locator("#vault")).to_contain_text("Torres")
    page.get_by_label("Note").fill("Half a thought")
    other = officer.second_tab()

    other.button("Sign out").click()
    expect(page.locator("#main")).to_be_hidden()
    assert "Torres" not in page.content()
    other.sign_in(name, server.password)
    officer.button("Add note").click()
    expect(page.locator("#reviews")).to_contain_text("Half a thought")


def test_scripts_round_a_score_as_templates_do(officer):
    for score in (17.825, 1.005, 4.465, 0, 1234.5):
        shown = officer.page.evaluate(f"import('/static/core/format.js').then((module) => module.formatScore({score}))")
        assert shown == floatformat(score, 2)


def test_a_form_that_a_script_sends_waits_for_that_script(visitor, server):
    visitor.sign_in("admin", server.password)
    visitor.page.goto("/chat/")
    visitor.ask("Hello")
    visitor.page.route("**/static/**/*.js", lambda route: route.abort())

    for path, name in {session_path(visitor): "Add note", "/admin/sessions_app/policy/add/": "Replay"}.items():
        visitor.page.goto(path)
        expect(visitor.button(name)).to_be_disabled()
