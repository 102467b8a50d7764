import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chat_page import ChatPage
from tests.server import Visitor

# The headless shell takes half the CPU of the full browser.
BROWSER_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-domain-reliability", "--no-pings"]
# No page lives long enough to repay V8's optimising compilers.
THRIFTY = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--no-turbofan --no-maglev"]
TIMEOUT_MS = 60_000
REPORT_CSP_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) =>
  reportError(new Error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`)));
"""

expect.set_options(timeout=TIMEOUT_MS)


# Not for the whole run: while Playwright's event loop is up, no other can run on this thread.
@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("CAMP_TEST_CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is not on PATH. Install it, or set CAMP_TEST_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, *THRIFTY])
        yield browser
        browser.close()


@pytest.fixture
def open_browser(browser):
    """Opens a fresh profile on a server. A page error, a CSP violation or a request to elsewhere fails the test."""
    contexts, faults = [], []

    def open_on(server):
        def check_origin(request):
            if urlsplit(request.url).netloc != urlsplit(server.url).netloc:
                faults.append(f"Request to another origin: {request.url}")

        # With no GPU, an endless animation keeps a core busy for as long as a test waits.
        context = browser.new_context(
            base_url=server.url, viewport={"width": 1280, "height": 800}, reduced_motion="reduce"
        )
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(REPORT_CSP_VIOLATIONS)
        context.on("weberror", lambda event: faults.append(f"Page error: {event.error}"))
        context.on("request", check_origin)
        context.on("page", lambda page: page.on("websocket", check_origin))
        return ChatPage(context.new_page())

    yield open_on
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visitor(open_browser, server, provider):
    return open_browser(server)


@pytest.fixture
def newcomer(visitor, server):
    """An agent with no sessions and a full allowance of messages, just signed in."""
    visitor.sign_in(server.add_user("Support"), server.password)
    return visitor


@pytest.fixture(scope="module")
def session_cookie(server):
    with Visitor(server.url, server.add_user("Support")) as agent:
        return {"name": "sessionid", "value": agent.cookies["sessionid"], "url": server.url}


@pytest.fixture
def chat(visitor, session_cookie):
    """An agent looking at a new session."""
    visitor.page.context.add_cookies([session_cookie])
    visitor.page.goto("/chat/")
    return visitor
