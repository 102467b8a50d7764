from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE

NARROW = {"width": 400, "height": 760}
FIND_VIOLATIONS = "(only) => axe.run({ resultTypes: ['violations'], ...only }).then((results) => results.violations)"
# The schemes differ in their colours alone.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
ONE_OF_EACH_GROUP = (
    "Michael Torres banks with Chase, has diabetes and earns a salary of $85,000. "
    "His e-mail is m.torres@example.org and his SSN is 512-34-7891."
)


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    faults = []
    for scheme, rules in RULES.items():
        page.emulate_media(color_scheme=scheme)
        faults += [
            (scheme, violation["id"], [node["target"] for node in violation["nodes"]])
            for violation in page.evaluate(FIND_VIOLATIONS, rules)
            if violation["impact"] in {"serious", "critical"}
        ]
    return faults


def test_the_sign_in_and_error_pages_have_no_serious_faults(visitor):
    visitor.sign_in("admin", "not the password")
    assert serious_faults(visitor.page) == []
    assert visitor.page.goto("/no-such-page/").status == 404
    assert serious_faults(visitor.page) == []


def test_the_chat_has_no_serious_faults(chat, provider):
    assert serious_faults(chat.page) == []

    provider.reply = lambda messages: "- Read [this](/help)\n- Run `that`\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    chat.ask(WORKED_EXAMPLE[1])
    chat.ask(ONE_OF_EACH_GROUP)
    provider.fail_next(500)
    chat.ask("And then?", status="failed")
    chat.page.set_viewport_size({"width": 1280, "height": 1400})
    assert serious_faults(chat.page) == []

    chat.button("What the model saw").last.click()
    expect(chat.dialog.locator("mark").first).to_be_visible()
    assert serious_faults(chat.page) == []


def test_at_400_px_nothing_spills_and_the_sidebar_is_a_drawer(chat):
    chat.page.set_viewport_size(NARROW)
    chat.ask(f"{ONE_OF_EACH_GROUP} {'w' * 120}")
    for name in ("html", "#scroller"):
        assert chat.page.locator(name).evaluate("node => node.scrollWidth - node.clientWidth") == 0
    expect(chat.button("Send")).to_be_in_viewport(ratio=1)
    expect(chat.open_session).to_be_hidden()

    chat.button("Show sessions").press("Enter")
    chat.page.keyboard.press("Tab")
    expect(chat.page.get_by_role("link", name="New session")).to_be_focused()
    expect(chat.open_session).to_be_visible()
    assert serious_faults(chat.page) == []
    chat.page.keyboard.press("Escape")
    expect(chat.open_session).to_be_hidden()
    expect(chat.button("Show sessions")).to_be_focused()
