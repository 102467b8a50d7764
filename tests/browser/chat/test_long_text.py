from playwright.sync_api import expect

from tests.browser.files.test_attachments import DROP

# One line, so that it has to be cut within a line.
TEXT = "Michael Torres called. " + "The parcel was late again, and nobody said why. " * 220 + "Ask about blue heron."
TEXT += " Then write to ana.ruiz@corp.test today."


def test_a_long_text_is_previewed_and_marked_in_view_yet_can_be_found_copied_and_corrected(chat, provider):
    page = chat.page
    provider.reply = lambda messages: "Noted."
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#policy").select_option(label="Strict")
    page.evaluate(DROP, ["note.txt", TEXT])
    expect(page.get_by_role("progressbar", name="Checking")).to_be_visible()
    previewed = page.locator("#preview dd").nth(1).text_content()

    bubble = chat.ask("").locator(".bubble")

    assert provider.requests[-1]["messages"][-1]["content"] == previewed
    assert "Torres" not in previewed
    expect(bubble.locator("mark")).to_have_text(["Michael Torres"])
    bubble.evaluate("(node) => getSelection().selectAllChildren(node)")
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()") == f"Attached file: note (txt)\n\n{TEXT}"

    page.evaluate("getSelection().removeAllRanges()")
    assert page.evaluate("find('blue heron')")
    bubble.evaluate("(node) => node.scrollTo(0, node.scrollHeight)")
    expect(bubble.get_by_role("button", name="ana.ruiz@corp.test")).to_be_visible()
    assert page.evaluate("getSelection().toString()") == "blue heron"
    chat.button("Hide this").click()
    page.get_by_label("Hide it as").select_option(label="Confidential data")
    chat.button("Hide").click()
    expect(bubble.locator("mark[data-type=CONFIDENTIAL_DATA]")).to_be_in_viewport()
