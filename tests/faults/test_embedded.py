"""Faults under `camp serve` alone."""

import sys
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

from tests.faults.page import SSN
from tests.processes import MANAGE
from tests.server import Server


@pytest.fixture(scope="module")
def web(tmp_path_factory, provider_settings):
    command = [sys.executable, str(Path(__file__).with_name("camp_with_fragile_detector.py")), MANAGE[1]]
    settings = provider_settings | {"CAMP_LLM_TIMEOUT": "3", "CAMP_LEASE_SECONDS": "8"}
    with Server(tmp_path_factory.mktemp("embedded") / "data", command, **settings) as server:
        server.make_default("General")
        yield server


def test_a_detector_that_raises_refuses_the_message_and_logs_no_value(web, open_page):
    page = open_page()
    client_id = page.chat.submit(f"It went kaboom, and my SSN is {SSN}")

    assert page.chat.receive("refused")["id"] == client_id
    assert page.say("Hello again")["status"] == "done"
    assert "RuntimeError" in web.log_path.read_text()
    assert SSN not in web.log_path.read_text()


def test_a_provider_that_hangs_trickles_cuts_off_or_returns_html_fails_visibly_and_retry_works(open_page, provider):
    pages = {fault: open_page() for fault in ("timeout", "trickle", "cut", "html")}
    for fault, page in pages.items():
        provider.fail_next(fault)
        page.type("Hello")

    for page in pages.values():
        turn = page.settle()
        assert (turn["status"], turn["can_retry"]) == ("failed", True)
        assert "inside CAMP" not in turn["error"]
    for page in pages.values():
        page.chat.turns.clear()
        page.chat.send(type="retry", turn=0)
        assert page.settle()["status"] == "done"


def test_an_oversized_frame_closes_only_its_own_socket(open_page):
    page, other = open_page(), open_page()

    with pytest.raises(ConnectionClosed):  # noqa: PT012
        page.chat.submit("x" * 5_000_000)
        page.chat.receive("refused")

    assert other.chat.sync()["turns"] == []
    assert page.say("Something shorter")["status"] == "done"


def test_killing_the_server_in_mid_reply_loses_nothing(web, open_page, provider):
    page = open_page()
    provider.pause_after(1)
    page.type("First")
    assert provider.paused.wait(30)
    second = page.type("Second")
    while second not in page.chat.turns:
        page.chat.receive("state")

    web.process.kill()
    web.process.wait()
    page.type("Third")
    provider.resume()
    web.__enter__()

    page.settle()
    assert [(turn["status"], turn["requests"]) for turn in page.stored_turns()] == [
        ("done", 2),
        ("done", 1),
        ("done", 1),
    ]
