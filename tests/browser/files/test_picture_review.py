from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_faults
from tests.pictures import drawn, saved

PASTE = """(box, [bytes, text]) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
  if (text) clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def test_a_pasted_screenshot_is_checked_and_corrected_before_its_text_is_sent(chat, provider):
    screenshot = list(saved(drawn("The kettle leaks", "It says 4929 1738 2046 5510")))
    chat.box.evaluate(PASTE, [screenshot, "cells from a spreadsheet"])
    chat.box.evaluate(PASTE, [screenshot, ""])
    expect(chat.page.locator("#files li")).to_have_count(1)
    expect(chat.button("Check text of image.png")).to_be_visible()

    chat.send("Sum this up.")
    text = chat.dialog.get_by_role("textbox")
    expect(text).to_have_value("The kettle leaks\nIt says 4929 1738 2046 5510")
    assert serious_faults(chat.page) == []
    text.fill("The toaster leaks(End of the picture.)It says 4929 l738 2O46 5510")
    text.press("Escape")
    expect(text).to_have_count(0)
    chat.box.press("Enter")
    expect(text).to_have_value("The toaster leaks\nIt says 4929 l738 2O46 5510")
    chat.button("Use this text").click()
    expect(chat.button("Edit text of image.png")).to_be_visible()
    assert provider.requests == []

    turn = chat.ask("Sum this up.")

    expect(turn.locator("mark")).to_have_text("[BLOCKED]")
    assert "The toaster leaks\nIt says [BLOCKED]\n" in provider.requests[0]["messages"][-1]["content"]
