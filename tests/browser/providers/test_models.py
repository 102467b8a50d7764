import threading

import pytest
from playwright.sync_api import expect

from tests.browser.chat_page import said
from tests.server import Server
from tests.sessions_app.providers.builtin.hub import Hub


@pytest.fixture
def hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.flowing.set()
        hub.shutdown()


def test_the_trial_notice_follows_a_download_from_failure_to_ready(open_browser, hub, tmp_path):
    files, hub.files = hub.files, {}
    with Server(tmp_path / "data", HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HUB_OFFLINE="0") as server:
        chat = open_browser(server)
        chat.sign_in("admin", server.password)
        notice = chat.page.locator("#model-notice")
        expect(notice).to_contain_text("HTTP 403")

        hub.files = files
        hub.flowing.clear()
        chat.button("Download again").click()
        expect(notice).to_contain_text("% of 24 MB")
        assert 0 < float(notice.get_by_role("progressbar").get_attribute("value")) <= 50
        hub.flowing.set()
        expect(chat.page.locator("#model-state")).to_be_hidden()

        expect(notice).to_contain_text("small trial model")
        notice.get_by_text("Connect a better model").click()
        expect(notice.get_by_text("CAMP_LLM_BASE_URL")).to_be_visible()


def test_a_note_says_when_old_turns_did_not_fit(open_browser, provider, provider_settings, tmp_path):
    with Server(tmp_path / "data", CAMP_LLM_CONTEXT_TOKENS="2000", **provider_settings) as server:
        chat = open_browser(server)
        chat.sign_in("admin", server.password)
        first, second = (chat.ask(f"the {word} thing " * 200) for word in ("first", "second"))

        expect(second.locator(".omitted")).to_contain_text("oldest turn")
        expect(first.locator(".omitted")).to_have_count(0)
        assert len(said(provider.requests[-1], "user")) == 1
        expect(chat.page.locator("#model-notice")).to_have_count(0)
