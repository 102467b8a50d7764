import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

SELECT = """(bubble, words) => {
  const node = [...bubble.childNodes].find((child) => child.data?.includes(words));
  const start = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


def test_an_agent_hides_lifts_and_protects(chat, provider):
    page = chat.page
    first = chat.ask("My name is Michael Torres. I bank with Chase. Ask about the blue heron plan.")

    first.locator(".bubble").evaluate(SELECT, "blue heron")
    expect(chat.button("Hide this")).to_be_visible()
    chat.button("Hide this").click()
    page.get_by_label("Hide it as").select_option(label="Confidential data")
    chat.button("Hide").click()
    expect(first.locator("mark[data-type=CONFIDENTIAL_DATA]")).to_have_text("blue heron")

    bank = first.locator(".bubble mark", has_text="Chase")
    bank.press("Enter")
    expect(chat.button("Not personal")).to_be_visible()
    assert Axe().run(page).response["violations"] == []
    chat.button("Not personal").click()
    expect(bank).to_have_count(0)

    chat.button("Protect now").click()
    expect(page.locator(".answer + .protection")).to_contain_text("turned on by hand")
    expect(chat.button("Protect now")).to_be_hidden()

    chat.ask("Is blue heron with Chase?")
    expect(chat.reply).to_have_text("You said: Is blue heron with Chase?")
    request = json.dumps(provider.requests[-1])
    assert "I bank with Chase." in request
    assert "heron" not in request
    assert "Torres" not in request


def test_a_message_with_a_hidden_term_is_not_said_to_be_sent_as_typed(chat):
    first = chat.ask("Ask about the blue heron plan.")
    first.locator(".bubble").evaluate(SELECT, "blue heron")
    chat.button("Hide this").click()
    chat.page.get_by_label("Hide it as").select_option(label="Organisation")
    chat.button("Hide").click()
    expect(first.locator(".bubble mark")).to_have_text("blue heron")

    expect(chat.ask("And blue heron?")).to_contain_text("Hidden terms replaced, the rest sent as typed")
    expect(first).to_contain_text("Sent as typed")
    expect(chat.ask("For blue heron, the CVV is 737.")).to_contain_text("blocked, hidden terms replaced, the rest sent")

    # The offer leaves with its selection, and does not float over the header.
    chat.page.set_viewport_size({"width": 390, "height": 600})
    first.scroll_into_view_if_needed()
    first.locator(".bubble").evaluate(SELECT, "Ask")
    expect(chat.button("Hide this")).to_be_visible()
    chat.reply.scroll_into_view_if_needed()
    expect(chat.button("Hide this")).to_be_hidden()
