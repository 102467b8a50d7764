"""What a reply ten times as long costs: python -m tests.benchmarks.long_reply --help"""

import argparse
import json
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chat_page import ChatPage
from tests.browser.conftest import BROWSER_NAMES, QUIET
from tests.chat_socket import FINISHED, ChatSocket
from tests.recording_provider import RecordingProvider
from tests.server import Server, Visitor

SENTENCE = "We are **sorry** about the parcel, and will send a new one today at no charge. "
SHAPES = {
    "paragraphs": ("", f"{SENTENCE}\n\n"),
    "paragraph": ("", SENTENCE),
    "list": ("", f"- {SENTENCE}\n"),
    "table": ("| Step | Words |\n|---|---|\n", f"| Next | {SENTENCE}|\n"),
    "code": ("```\n", f"{SENTENCE}\n"),
}
# The short reply has this many sentences, and takes three seconds.
SENTENCES = 25
CHUNK = 20


def script(provider, shape, times):
    opening, unit = SHAPES[shape]
    provider.reply = lambda _: opening + unit * SENTENCES * times
    provider.chunk_size, provider.delay = CHUNK, 3 * CHUNK / (len(unit) * SENTENCES)


def cpu_ms(process):
    # Linux's id for the clock of another process's CPU time, which is finer than /proc.
    return 1000 * time.clock_gettime((~process.pid << 3) | 2)


def over_socket(server, visitor):
    with ChatSocket(visitor) as chat:
        chat.send(type="sync", after=0, edits=True)
        before, received, status = cpu_ms(server.process), 0, None
        chat.submit("Michael Torres wants a refund. Write to michael@corp.test.")
        while status not in FINISHED:
            received += len(frame := chat.socket.recv(timeout=120))
            status = next((turn["status"] for turn in json.loads(frame).get("turns", [])), None)
        assert status == "done"
        return {"server CPU, ms": cpu_ms(server.process) - before, "kB on the socket": received / 1000}


def in_page(server, page):
    page.goto("/chat/")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def page_ms():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    before = page_ms()
    ChatPage(page).send("Michael Torres wants a refund. Write to michael@corp.test.")
    # Playwright's own waiting runs in the page, and would be counted.
    while not page.evaluate("document.querySelector('.turn[data-status=done]') !== null"):
        time.sleep(1)
    return {"page CPU, ms": page_ms() - before}


def open_page(stack, server, visitor):
    path = next(filter(None, map(shutil.which, BROWSER_NAMES)))
    browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=path, args=QUIET)
    context = browser.new_context(base_url=server.url, reduced_motion="reduce")
    context.add_cookies([{"name": "sessionid", "value": visitor.cookies["sessionid"], "url": server.url}])
    return context.new_page()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--page", action="store_true", help="measure Chromium's main thread, not the server")
    options = parser.parse_args()
    with ExitStack() as stack:
        provider, folder = stack.enter_context(RecordingProvider()), stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder"}
        server = stack.enter_context(Server(Path(folder) / "data", fresh=True, **settings))
        visitor = Visitor(server.url, server.add_user("Support"))
        # The server drops an idle connection during a reply.
        visitor.headers["Connection"] = "close"
        page = options.page and open_page(stack, server, visitor)

        def cost(shape, times):
            script(provider, shape, times)
            return in_page(server, page) if page else over_socket(server, visitor)

        cost("paragraphs", 1)
        for shape in options.shapes:
            # One before and one after, so that both lengths meet the same noise.
            first, long, second = cost(shape, 1), cost(shape, 10), cost(shape, 1)
            short = {what: (first[what] + second[what]) / 2 for what in long}
            ratios = (
                f"{what} {short[what]:.0f} to {long[what]:.0f}, {long[what] / short[what]:.1f} x" for what in short
            )
            print(f"A reply ten times as long, {shape}: {'; '.join(ratios)}")


if __name__ == "__main__":
    main()
