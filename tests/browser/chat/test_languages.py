from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_faults

POLISH = "Dzień dobry, nie mogę się zalogować na swoje konto."


def test_a_language_that_is_not_read_is_named_before_and_after_sending(chat):
    page = chat.page
    page.locator("input[type=file]").set_input_files(
        {"name": "mail.txt", "mimeType": "text/plain", "buffer": "Hej, jag har inte fått mitt paket.".encode()}
    )
    expect(page.locator("#files li")).to_contain_text("Swedish: not read")
    page.locator("#draft").fill(POLISH)
    expect(page.locator("#preview .unread")).to_contain_text("CAMP does not read Polish")
    assert serious_faults(page) == []

    expect(chat.ask(POLISH).locator(".unread")).to_contain_text("CAMP does not read Polish and Swedish")
