from playwright.sync_api import expect

from tests.browser.chat_page import said
from tests.browser.test_accessibility import serious_faults


def test_a_prompt_is_chosen_by_keyboard_filled_in_and_screened(newcomer, provider):
    chat, page, keys = newcomer, newcomer.page, newcomer.page.keyboard
    options = page.get_by_role("listbox").get_by_role("option")
    text = "Tell {{Customer}} {{Tone: warmly | firmly}} that we refund <b>soon</b>."
    chat.post("/prompts/new/", name="Refund <i>", text=text, audience="mine")

    chat.box.fill("Her SSN is 512-34-7891.")
    keys.press("Home")
    keys.type("/")
    expect(options).to_have_count(4)
    keys.type("re")
    expect(options).to_contain_text(["Refund <i>", "Draft a reply", "Summarise a case"])
    keys.press("ArrowUp")
    expect(chat.box).to_have_attribute("aria-activedescendant", options.last.get_attribute("id"))
    assert serious_faults(page) == []
    keys.press("ArrowDown")
    keys.press("Enter")
    page.get_by_label("Customer", exact=True).fill("Michael Torres")
    keys.press("Escape")
    expect(page.locator("#prompt-fields")).to_be_empty()
    expect(chat.box).to_have_value("/reHer SSN is 512-34-7891.")

    for key in ("Backspace", "Backspace", "Backspace", "/", "Tab"):
        chat.box.press(key)
    expect(chat.dialog).to_contain_text("Tell Michael Torres warmly")
    page.get_by_label("Tone").select_option("firmly")
    keys.press("Enter")
    expect(chat.box).to_have_value("Tell Michael Torres firmly that we refund <b>soon</b>.\n\nHer SSN is 512-34-7891.")
    keys.press("Enter")
    chat.expect_status("done")
    assert said(provider.requests[-1], "user")[-1].endswith("Her SSN is [BLOCKED].")
    expect(page.locator("#title")).to_contain_text("Michael Torres firmly · Her SSN is [BLOCKED].")

    chat.ask("/etc/hosts is missing")
    chat.box.fill("/draft")
    keys.press("Escape")
    keys.press("Enter")
    expect(chat.turns.nth(2).locator(".bubble")).to_have_text("/draft")
