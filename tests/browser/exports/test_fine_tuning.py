import json

from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE
from tests.browser.oversight.test_dashboard import REAL
from tests.browser.test_accessibility import serious_faults


def test_an_officer_ticks_a_session_and_downloads_it_with_stand_ins(chat, open_browser, server):
    for text in WORKED_EXAMPLE:
        chat.ask(text)
    officer = open_browser(server)
    officer.sign_in(server.add_user("Compliance"), server.password, to="/dashboard/queue/")
    page = officer.page
    page.get_by_role("link", name="Fine-tuning").click()
    expect(page.locator("#live-state")).to_have_text("Live")

    page.get_by_label("Reason").fill("Tone of voice")
    officer.button("Export ticked sessions").click()
    expect(page.locator("form [role=status]")).to_contain_text("Choose at least one session")
    page.get_by_label(f"Export session {chat.page.url.split('/')[-2][:8]}").check()
    with page.expect_download() as download:
        officer.button("Export ticked sessions").click()

    text = download.value.path().read_text()
    assert [message["role"] for message in json.loads(text)["messages"]] == ["user", "assistant"] * len(WORKED_EXAMPLE)
    assert [value for value in REAL if value in text] == []
    expect(page.locator("#data-sets")).to_contain_text("Fine-tuning data set")
    assert not serious_faults(page)
