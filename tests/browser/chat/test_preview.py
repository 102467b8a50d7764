from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE
from tests.browser.files.test_attachments import DROP
from tests.browser.test_accessibility import NARROW, serious_faults


def test_a_draft_is_previewed_before_and_in_a_session(chat, provider):
    page, panel = chat.page, chat.page.locator("#preview")
    detected, sent = panel.locator("dd").first, panel.locator("dd").last
    chat.box.fill("<b>Hi</b>. My name is Michael Torres.")
    expect(detected.locator("mark")).to_have_text("Michael Torres")
    expect(sent).to_have_text("<b>Hi</b>. My name is Michael Torres.")
    expect(sent.locator("mark")).to_have_attribute("data-caption", "Name · sent as typed")
    page.evaluate(DROP, ["note.txt", "My SSN is 512-34-7891."])
    expect(sent).to_contain_text("My SSN is [BLOCKED].")
    chat.button("Remove note.txt").click()
    expect(sent).not_to_contain_text("SSN")
    page.locator("#policy").select_option(label="Strict")
    expect(panel).to_contain_text("Protection would start")
    expect(sent).not_to_contain_text("Torres")
    assert provider.requests == []

    page.locator("#policy").select_option(label="General")
    chat.ask(WORKED_EXAMPLE[1])
    expect(panel).to_be_hidden()
    chat.box.fill(WORKED_EXAMPLE[2])
    expect(panel).to_contain_text("2.96 High")
    expect(sent).to_contain_text("account ending in [BLOCKED]")
    page.set_viewport_size(NARROW)
    assert serious_faults(page) == []
    chat.box.fill("Thank you.")
    expect(panel).to_be_hidden()

    # Sending does not wait for a slow preview, whose late answer is dropped.
    held = []
    page.route("**/preview/", lambda route: held.append(route))
    with page.expect_request("**/preview/"):
        chat.box.fill(WORKED_EXAMPLE[3])
    chat.ask(WORKED_EXAMPLE[3])
    with page.expect_request_finished(lambda request: request.url.endswith("/preview/")):
        held[0].continue_()
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 100))")
    assert panel.is_hidden()
