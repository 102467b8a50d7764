import pyotp
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.chat_page import ChatPage
from tests.identity_provider import IdentityProvider
from tests.server import Server


def test_single_sign_on_and_a_required_second_step(browser, tmp_path, provider_settings):
    def through_provider(page):
        page.goto("/login/")
        page.get_by_role("button", name="Use single sign-on").click()
        page.get_by_placeholder("sub").fill("s1")
        page.get_by_role("button", name="Authorize").click()

    with (
        IdentityProvider() as idp,
        Server(tmp_path / "data", CAMP_TOTP_ROLES="Admin", **idp.environment, **provider_settings) as server,
        browser.new_context(base_url=server.url, reduced_motion="reduce") as desk,
        browser.new_context(base_url=server.url, reduced_motion="reduce") as laptop,
    ):
        idp.set_user("s1", preferred_username="dana", groups=["desk"])
        chat, page = desk.new_page(), laptop.new_page()
        with chat.expect_websocket() as opened:
            through_provider(chat)
            chat.wait_for_url("/chat/")
            ChatPage(chat).ask("Hello")
        expect(chat.locator(".account")).to_contain_text("dana")

        idp.set_user("s1", groups=[])
        through_provider(page)
        expect(page.get_by_text("none of the groups")).to_be_visible()
        if not opened.value.is_closed():
            opened.value.wait_for_event("close")
        expect(chat.locator("#signed-out")).to_be_visible()

        ChatPage(page).sign_in("admin", server.password)
        app = pyotp.TOTP(page.locator(".totp-key").inner_text().replace(" ", ""))
        assert Axe().run(page).response["violations"] == []
        page.get_by_label("Code from the app").fill(app.now())
        page.get_by_role("button", name="Turn on").dblclick()
        expect(page.get_by_role("listitem")).to_have_count(10)
        page.get_by_role("button", name="I have saved them").click()
        expect(page).to_have_url("/chat/")
