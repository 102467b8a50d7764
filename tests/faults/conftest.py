import pytest

from tests.faults.page import Page, assert_nothing_lost
from tests.server import Visitor


@pytest.fixture
def open_page(web, provider):
    """Opens pages for a new agent. After the test, nothing that they typed may be lost, doubled or sent unscreened."""
    visitor, pages = Visitor(web.url, web.add_user("Support")), []

    def open_page():
        pages.append(Page(visitor))
        return pages[-1]

    yield open_page
    for page in pages:
        page.chat.socket.close()
    assert_nothing_lost(provider, *pages)
