"""What a long attachment or paste costs its page, and the other agents: python -m tests.benchmarks.long_text --help"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from faker import Faker
from playwright.sync_api import sync_playwright

from tests.benchmarks.long_reply import SENTENCE, cpu_ms
from tests.browser.conftest import BROWSER_NAMES, QUIET
from tests.chat_socket import ChatSocket
from tests.recording_provider import RecordingProvider
from tests.server import Server, Visitor

# The characters that are pasted, and those that are attached.
CASES = {"short": (0, 1_900), "list": (0, 190_000), "tenth": (0, 19_000), "paste": (49_000, 0)}
CASES["largest"] = (49_990, 200_000)
PARTS = ["leave", "others", "page"]
QUESTION = "Which towns come up most often?"
SHORT_MESSAGE = "Michael Torres wants a refund. Write to michael@corp.test."
PATIENCE_SECONDS = 300
SCROLL = """async (selector) => {
  const box = [...document.querySelectorAll(selector)].at(-1);
  for (let step = 0; step <= 30; step++) {
    box.scrollTop = (box.scrollHeight * step) / 30;
    await new Promise((resume) => setTimeout(resume, 50));
  }
}"""


def contact_list(characters, seed):
    fake = Faker("en_US")
    fake.seed_instance(seed)
    text = "name,email,phone,city"
    while len(text) < characters:
        first, last = fake.first_name(), fake.last_name()
        email = f"{first}.{last}@{fake.free_email_domain()}".lower()
        text += f"\n{first} {last},{email},{fake.numerify('(2##) 5##-####')},{fake.city()}"
    return text[:characters].rpartition("\n")[0]


def signed_in(server, role):
    visitor = Visitor(server.url, server.add_user(role))
    # The server drops an idle connection.
    visitor.headers["Connection"] = "close"
    return visitor


class Tab:
    """A page. Chromium's trace gives the main threads' tasks, of this page and of any other that is open."""

    def __init__(self, chromium, server, role):
        # A private window keeps no compiled scripts, as a user's profile does.
        context = chromium.launch_persistent_context(
            server.data_dir.with_name(role),
            executable_path=next(filter(None, map(shutil.which, BROWSER_NAMES))),
            args=QUIET,
            base_url=server.url,
            reduced_motion="reduce",
        )
        self.visitor = signed_in(server, role)
        cookie = self.visitor.cookies["sessionid"]
        context.add_cookies([{"name": "sessionid", "value": cookie, "url": server.url}])
        self.browser, self.page = context.browser, context.pages[0]

    @contextmanager
    def step(self, name):
        self.browser.start_tracing(page=self.page, categories=["toplevel", "__metadata"])
        began = time.monotonic()
        yield
        seconds = time.monotonic() - began
        self.page.wait_for_timeout(500)
        events = json.loads(self.browser.stop_tracing())["traceEvents"]
        main = {(each["pid"], each["tid"]) for each in events if each.get("args", {}).get("name") == "CrRendererMain"}
        tasks = [each for each in events if (each["pid"], each["tid"]) in main and "dur" in each]
        cpu, wall = (max(task.get(clock, 0) for task in tasks) / 1000 for clock in ("tdur", "dur"))
        print(f"  {name}: longest task {cpu:.0f} ms of CPU, {wall:.0f} ms by the clock; {seconds:.1f} s", flush=True)

    def wait_for(self, selector, page=None):
        # Playwright's own waiting runs in the page, and would be counted.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (page or self.page).evaluate("(selector) => document.querySelector(selector) !== null", selector):
            assert time.monotonic() < deadline, selector
            time.sleep(0.1)

    def press(self, selector):
        self.page.evaluate("(selector) => document.querySelector(selector).click()", selector)


def in_agents_page(tab, provider, pasted, attached, folder):
    page = tab.page
    # Given bytes, Playwright would decode them in the page, and be counted.
    file = Path(folder, "list.csv")
    file.write_text(attached)
    page.goto("/chat/")
    page.keyboard.insert_text("Hello")
    tab.press("#send")
    tab.wait_for("#turn-0[data-status=done]")
    second = page.context.new_page()
    second.goto(page.url)
    page.bring_to_front()
    with tab.step("previewing"):
        if pasted:
            page.context.grant_permissions(["clipboard-read", "clipboard-write"])
            page.evaluate("(text) => navigator.clipboard.writeText(text)", pasted)
            page.keyboard.press("Control+V")
        else:
            page.keyboard.insert_text(QUESTION)
        if attached:
            page.set_input_files("#file-picker", file)
        tab.wait_for("#preview mark")
    with tab.step("typing on, and previewing again"):
        page.keyboard.type(" Thanks.", delay=100)
        tab.wait_for("#preview:not([aria-busy]):not(:has(progress)) mark")
    with tab.step("sending after the preview, with a second tab open"):
        tab.press("#send")
        tab.wait_for("#turn-1[data-status=done]")
        tab.wait_for("#turn-1[data-status=done]", second)
    second.close()
    with tab.step("scrolling"):
        page.evaluate(SCROLL, "#turn-1 .bubble")
    with tab.step("selecting it all, and finding its end"):
        page.evaluate("() => getSelection().selectAllChildren(document.querySelector('#turn-1 .bubble'))")
        page.keyboard.press("Control+C")
        page.evaluate("() => getSelection().removeAllRanges()")
        assert page.evaluate("(words) => find(words)", (attached or pasted).rpartition("\n")[2].split(",")[1])
        page.evaluate("() => getSelection().removeAllRanges()")
    with tab.step("what the model saw, and scrolling that"):
        tab.press("#turn-1 [data-action=sent]")
        tab.wait_for(".sent-text mark")
        page.evaluate(SCROLL, ".sent-text")
        page.keyboard.press("Escape")
    with tab.step("streaming the next reply"):
        provider.delay = 0.03
        page.focus("#draft")
        page.keyboard.insert_text("Thank you. And the rarest?")
        tab.press("#send")
        tab.wait_for("#turn-2[data-status=done]")
        provider.delay = 0
    with tab.step("reloading"):
        page.reload()
        tab.wait_for("#turn-2")
    session_id = page.url.split("/")[-2]
    page.goto("about:blank")
    return session_id


def with_copies(tab, session_id, text, count):
    with ChatSocket(tab.visitor, session_id) as chat:
        for _ in range(count):
            client_id = str(uuid.uuid4())
            chat.send(type="sync", after=max(turn["revision"] for turn in chat.turns.values()), progress=True)
            chat.send(type="send", id=client_id, text=QUESTION, files=[{"name": "list.csv", "text": text}])
            assert chat.finished(client_id)["status"] == "done"
        last = f"#turn-{chat.turns[client_id]['index']}"
    with tab.step(f"opening it with {count} more copies"):
        tab.page.goto(f"/chat/{session_id}/")
        tab.wait_for(last)
        tab.page.evaluate("(last) => document.querySelector(last).scrollIntoView()", last)
        tab.wait_for(f"{last} mark")
    with tab.step("what the model saw of them"):
        tab.press(f"{last} [data-action=sent]")
        tab.wait_for(".sent-text mark")
    tab.page.goto("about:blank")


def in_officers_page(tab, session_id):
    page = tab.page
    for visit in (1, 2, 3):
        page.goto("about:blank")
        with tab.step(f"officer: opening the session and its charts, visit {visit}"):
            page.goto(f"/dashboard/sessions/{session_id}/", timeout=120_000)
            with page.expect_response(lambda response: "x-live-refresh" in response.request.headers, timeout=120_000):
                tab.wait_for("#live-state[data-tone=accent]")
            page.evaluate("() => document.querySelector('#graph').scrollIntoView()")
            tab.wait_for("#scores .point")
    with tab.step("officer: the request, and scrolling"):
        tab.press("#request-2 summary")
        tab.wait_for("#request-2 mark, #request-2 .stretch")
        page.evaluate(SCROLL, "html")
    with tab.step("officer: revealing the transcript"):
        tab.press("[data-reveal='']")
        page.keyboard.insert_text("A complaint about this list")
        page.keyboard.press("Enter")
        tab.wait_for("#hide:not([hidden])")
    page.goto("about:blank")


def seconds_to_leave(visitor, attached, pasted="", reloads=0):
    """From sending, without a preview, until the request is made."""
    message = {"text": pasted or QUESTION, "files": [{"name": "list.csv", "text": attached}] if attached else []}
    with ChatSocket(visitor) as chat:
        client_id, began = str(uuid.uuid4()), time.monotonic()
        chat.send(type="sync", after=0, progress=True)
        chat.send(type="send", id=client_id, **message)
        # The ledger row is committed just before the request is made.
        while not chat.turns.get(client_id, {}).get("requests"):
            chat.receive("state")
        seconds = time.monotonic() - began
        assert chat.finished(client_id)["status"] == "done"
    for _ in range(reloads):
        with ChatSocket(visitor, chat.session_id) as again:
            assert client_id in again.turns
    return seconds


def delays(visitor, goes_on):
    """Milliseconds from sending a short message to the end of its instant reply, once a second or so."""
    found = []
    with ChatSocket(visitor) as chat:
        while goes_on(found):
            began = time.monotonic()
            assert chat.say(SHORT_MESSAGE)["status"] == "done"
            found.append(1000 * (time.monotonic() - began))
            time.sleep(1)
    return found


def against(found, alone):
    usual = statistics.median(alone)
    figures = {"median": statistics.median(found), "worst": max(found)}
    said = "; ".join(f"{name} {ms:.0f} ms, {ms / usual:.1f} times" for name, ms in figures.items())
    return f"{said}; of {len(found)}"


def beside_others(server, counts):
    other = signed_in(server, "Support")
    alone = delays(other, lambda found: len(found) < 12)
    print(f"Another agent's delay, alone: {against(alone, alone)}", flush=True)
    for count in counts:
        senders = [(signed_in(server, "Support"), contact_list(190_000, 10 * count + at)) for at in range(count)]
        with ThreadPoolExecutor(count) as threads:
            sending = [threads.submit(seconds_to_leave, visitor, text, reloads=3) for visitor, text in senders]
            meanwhile = delays(other, lambda _, sending=sending: not all(each.done() for each in sending))
        left = ", ".join(f"{seconds:.1f}" for seconds in sorted(each.result() for each in sending))
        print(
            f"  beside {count} of 190,000 characters: {against(meanwhile, alone)}. They left after {left} s", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "officer"], default=PARTS)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--at-once", nargs="+", type=int, default=[1, 3], help="long messages beside another agent")
    parser.add_argument("--copies", type=int, default=0, help="more copies of the text in the page's session")
    options = parser.parse_args()
    with ExitStack() as stack:
        provider, folder = stack.enter_context(RecordingProvider()), stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder"}
        settings["CAMP_LLM_CONTEXT_TOKENS"] = "1000000"
        server = stack.enter_context(Server(Path(folder) / "data", fresh=True, **settings))
        agent = signed_in(server, "Support")
        seconds_to_leave(agent, contact_list(2_000, 0))
        cases = {name: CASES[name] for name in options.cases}
        for name, (pasted, attached) in cases.items() if "leave" in options.parts else ():
            texts, before = (contact_list(attached, 1), contact_list(pasted, 3)), cpu_ms(server.process)
            seconds = seconds_to_leave(agent, *texts)
            cpu = (cpu_ms(server.process) - before) / 1000
            print(f"{name}: leaves after {seconds:.1f} s; the whole turn takes {cpu:.1f} s of the server's CPU")
        if "others" in options.parts:
            beside_others(server, options.at_once)
        if {"page", "officer"} & set(options.parts):
            provider.reply, provider.chunk_size = lambda _: f"{SENTENCE}\n\n" * 25, 20
            chromium = stack.enter_context(sync_playwright()).chromium
            agents, officers = Tab(chromium, server, "Support"), Tab(chromium, server, "Compliance")
            for name, lengths in cases.items():
                print(f"{name}, {sum(lengths):,} characters:")
                pasted, attached = map(contact_list, lengths, (4, 2))
                session_id = in_agents_page(agents, provider, pasted, attached, folder)
                if "officer" in options.parts:
                    in_officers_page(officers, session_id)
                if options.copies:
                    with_copies(agents, session_id, attached or pasted, options.copies)
    print(f"Load over the last five minutes: {os.getloadavg()[1]:.1f}, on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
