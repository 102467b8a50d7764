from playwright.sync_api import expect

from sessions_app.core.markdown import render_markdown
from tests.browser.chat_page import Wire

REPLY = (
    "The first paragraph is **done** & dusted 😀.\n\n"
    + "".join(f"{number}. See [the <guide>](https://corp.test/?a=1&b=2)\n" for number in range(1, 22))
    + '\n   So the list is loose.\n\nA title\n===\n\n| a | b |\n|-|-|\n| `x < y` | it\'s "so" |\n\n---\n\n'
    + "```py\nif a < b:\n\n    pass\n```\n\n> Quoted,\n> twice.\n\nThe end. "
)
AS_PARSED = """(html) => {
  const whole = Object.assign(document.createElement("div"), { innerHTML: html });
  for (const table of whole.querySelectorAll("table")) table.tabIndex = 0;
  return whole.innerHTML;
}"""


def test_edits_build_the_whole_reply_in_each_tab_and_keep_a_selection(chat, provider):
    wire = Wire(chat.page)
    provider.reply, provider.chunk_size, provider.delay = lambda messages: REPLY, 40, 0.03
    provider.pause_after(3)
    chat.ask("Tell me everything.", status="answering")
    expect(chat.reply.locator("li").first).to_be_visible()
    chat.reply.locator("p").first.select_text()
    other = chat.second_tab()
    expect(other.reply).to_contain_text("The first paragraph")
    provider.resume()

    for tab in (chat, other):
        tab.expect_status("done")
        copy_code = tab.reply.get_by_role("button", name="Copy code").evaluate("button => button.outerHTML")
        assert tab.reply.inner_html().replace(copy_code, "") == tab.page.evaluate(AS_PARSED, render_markdown(REPLY))
    assert chat.page.evaluate("getSelection().toString().trim()") == "The first paragraph is done & dusted 😀."
    assert any(frame.get("edits") for frame in wire.sent)
