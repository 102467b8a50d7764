import pytest
from playwright.sync_api import expect

from sessions_app.chat.selectors import PAGE_SIZE
from tests.browser.chat_page import Wire, said
from tests.browser.test_accessibility import NARROW, serious_faults


@pytest.fixture
def chat(newcomer):
    return newcomer


def test_a_wrong_password_is_explained_and_the_username_kept(visitor):
    visitor.sign_in("admin", "not the password")

    expect(visitor.page.get_by_role("alert")).to_contain_text("correct username and password")
    expect(visitor.page.get_by_label("Username")).to_have_value("admin")
    expect(visitor.page.get_by_label("Password")).to_be_focused()


def test_the_first_message_lists_the_session_and_a_new_one_starts_empty(chat):
    expect(chat.page.get_by_text("No sessions yet")).to_be_visible()
    expect(chat.page.get_by_role("link", name="Admin")).to_have_count(0)
    chat.ask("Where is the message about my parcel?")
    expect(chat.open_session).to_contain_text("Where is the message")
    expect(chat.box).to_have_count(1)

    chat.page.get_by_role("link", name="New session").click()
    expect(chat.page.get_by_text("How can I help")).to_be_visible()
    chat.sessions.get_by_role("link").click()
    expect(chat.reply).to_contain_text("about my parcel")


def test_sessions_are_renamed_searched_archived_and_brought_back(chat):
    chat.add_sessions(["Late parcel", "Broken kettle"])
    titles = chat.sessions.locator(".truncate")

    chat.button("Rename", chat.sessions.filter(has_text="kettle")).press("Enter")
    chat.page.keyboard.type("Broken toaster")
    chat.page.keyboard.press("Enter")
    expect(titles).to_have_text(["Broken toaster", "Late parcel"])
    expect(chat.button("Rename", chat.sessions.first)).to_be_focused()

    search = chat.page.get_by_label("Search your sessions")
    search.fill("kettle")
    expect(chat.sessions.locator(".excerpt")).to_have_text(["Broken kettle"])
    search.fill("kettle parcel")
    expect(chat.page.get_by_text("No title or message matches")).to_be_visible()
    search.fill("PARCEL")
    expect(titles).to_have_text(["Late parcel"])
    chat.button("Archive").click()
    expect(chat.button("Undo")).to_be_focused()
    search.fill("")
    expect(titles).to_have_text(["Broken toaster"])

    chat.button("Archived").click()
    expect(titles).to_have_text(["Late parcel"])
    chat.button("Unarchive").click()
    expect(chat.page.get_by_text("Nothing is archived")).to_be_visible()
    chat.button("Recent").click()
    expect(titles).to_have_count(2)


def test_a_new_message_brings_a_session_out_of_the_archive(chat):
    chat.ask("Late parcel")
    badge = chat.page.locator("#archived")
    chat.button("Archive", chat.open_session).click()
    expect(badge).to_be_visible()

    chat.ask("It is still late")
    expect(badge).to_be_hidden()
    expect(chat.open_session).to_be_visible()


def test_show_more_reaches_the_oldest_session(chat):
    titles = [f"Question {number}" for number in range(PAGE_SIZE + 1)]
    chat.add_sessions(titles)
    expect(chat.sessions).to_have_count(PAGE_SIZE)
    chat.button("Show more").click()

    expect(chat.sessions.locator(".truncate")).to_have_text(titles[::-1])
    expect(chat.button("Show more")).to_have_count(0)


def test_a_double_click_archives_one_session_which_undo_brings_back(chat):
    chat.add_sessions(["Late parcel", "Broken kettle"])
    titles, box = chat.sessions.locator(".truncate"), chat.button("Archive").first.bounding_box()

    for click_count in (1, 2, 1):
        chat.page.mouse.move(box["x"] + 5, box["y"] + 5)
        chat.page.mouse.down(click_count=click_count)
        chat.page.mouse.up(click_count=click_count)
        expect(titles).to_have_text(["Late parcel"])
    chat.button("Undo").click()

    expect(titles).to_have_text(["Broken kettle", "Late parcel"])
    expect(chat.button("Undo")).to_have_count(0)


def test_on_a_phone_the_drawer_outlasts_a_rename_and_shows_its_errors(chat):
    chat.add_sessions(["Late parcel"])
    chat.page.set_viewport_size(NARROW)
    drawer = chat.page.locator("#sidebar:popover-open")
    chat.button("Show sessions").click()
    chat.button("Rename").click()
    chat.dialog.get_by_label("Title").fill("Lost parcel")
    chat.button("Save").click()
    expect(drawer.get_by_role("link", name="Lost parcel")).to_be_visible()

    chat.page.route("**/archive/", lambda route: route.abort(), times=1)
    chat.button("Archive").click()
    expect(drawer.get_by_role("alert")).to_contain_text("cannot be reached")
    chat.button("Archive").click()
    expect(drawer.get_by_role("alert")).to_have_count(0)
    assert serious_faults(chat.page) == []


def test_a_second_edit_sets_the_first_aside_and_each_is_previewed_in_its_place(chat, provider):
    first, second = chat.ask("What is your PIN?"), chat.ask("Thank you")
    chat.box.fill("a draft")
    first.get_by_role("button", name="Edit").click()
    with chat.page.expect_response("**/preview/") as preview:
        chat.box.fill("4821")
    assert preview.value.json()["sent"]["texts"] == ["4821"]
    first.get_by_role("button", name="Edit").click()
    expect(chat.box).to_have_value("4821")

    second.get_by_role("button", name="Edit").click()
    expect(chat.page.get_by_text("Your other edit is kept")).to_be_visible()
    chat.ask("Thanks a lot")
    expect(chat.box).to_have_value("4821")
    chat.ask("Where is my parcel?")

    assert said(provider.requests[-1], "user") == ["Thanks a lot", "Where is my parcel?"]
    expect(chat.box).to_have_value("a draft")
    expect(chat.open_session).to_contain_text("Thanks a lot")


def test_not_connected_goes_once_the_connection_is_back(chat):
    wire = Wire(chat.page)
    chat.ask("first")
    wire.cut()
    expect(chat.page.get_by_text("Connection lost")).to_be_visible()
    chat.button("Retry").click()
    expect(chat.problem).to_contain_text("not connected")
    wire.mend()

    expect(chat.problem).to_be_hidden()
