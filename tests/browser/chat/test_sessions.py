import pytest
from playwright.sync_api import expect

from sessions_app.chat.selectors import PAGE_SIZE
from tests.browser.chat_page import Wire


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

    search = chat.page.get_by_label("Search by title")
    search.fill("kettle")
    expect(chat.page.get_by_text("No title matches")).to_be_visible()
    search.fill("PARCEL")
    expect(titles).to_have_text(["Late parcel"])
    chat.button("Archive").click()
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


def test_signing_out_closes_a_second_tab_and_keeps_only_its_draft(chat):
    chat.ask("My name is Michael Torres.")
    other = chat.second_tab()
    other.expect_status("done")
    other.box.fill("half a thought")
    chat.button("Sign out").click()

    expect(other.page.get_by_text("You are signed out")).to_be_visible()
    expect(other.page.locator("body")).not_to_contain_text("Torres")
    other.box.press("Enter")
    expect(other.box).to_have_value("half a thought")


def test_a_sign_in_that_lapses_while_offline_gives_back_the_unsent_message(chat):
    wire = Wire(chat.page)
    chat.ask("first")
    wire.cut()
    chat.send("second")
    chat.post("/logout/")

    expect(chat.page.get_by_text("You are signed out")).to_be_visible()
    expect(chat.box).to_have_value("second")
