from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE
from tests.browser.test_accessibility import serious_faults


def test_an_officer_downloads_a_report_that_draws_its_charts_offline(chat, open_browser, browser, server, tmp_path):
    for text in WORKED_EXAMPLE:
        chat.ask(text)
    officer = open_browser(server)
    officer.sign_in(server.add_user("Compliance"), server.password, to="/dashboard/queue/")
    officer.page.get_by_role("link", name="Evidence").click()
    with officer.page.expect_download() as download:
        officer.page.get_by_role("button", name="Download report").click()
    saved = tmp_path / download.value.suggested_filename
    download.value.save_as(saved)
    assert serious_faults(officer.page) == []

    with browser.new_context(offline=True) as context:
        page, requests, faults = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(saved.as_uri())

        for title in ("Decisions over time", "Blocks", "Values sent in clear"):
            section = page.locator("section", has=page.get_by_role("heading", name=title))
            expect(section.locator(".chart .point").first).to_be_attached()
            expect(section.get_by_role("table")).to_be_visible()
        assert (requests, faults) == ([saved.as_uri()], [])
