"""What a message costs, and the delay that CAMP adds to its reply, over real websockets: make bench ARGS="--help"."""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path

import httpx2

from tests.benchmarks import litellm_proxy
from tests.benchmarks.agents import COUNT_QUERIES, LENGTHEN, in_shell, messages, seat_agents
from tests.benchmarks.callers import converse, new_key
from tests.benchmarks.long_reply import over_socket, script
from tests.benchmarks.peer import stock_presidio
from tests.recording_provider import RecordingProvider
from tests.server import Server, Visitor
from tests.services import Cluster, missing_servers

REPLY = "Certainly, we are sorry about the parcel and will send a new one today. " * 8
CHUNKS = 48
AGENTS = {"embedded": 50, "cluster": 200}
PARTS = ("queries", "cpu", "crowd", "long", "reply", "memory")
RELEASE = "1e220af"


@contextmanager
def running(mode, provider):
    """The web server, and every process of CAMP's own."""
    settings = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder"}
    with tempfile.TemporaryDirectory() as folder:
        if mode == "released":
            archive = subprocess.run(["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True)
            if archive.returncode:
                raise SystemExit(f"The part cpu needs a clone that has commit {RELEASE}. Leave it out with --parts.")
            subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
            command = [sys.executable, f"{folder}/manage.py"]
            with Server(Path(folder) / "data", command, fresh=True, PYTHONPATH=folder, **settings) as server:
                yield server, [server.process]
        elif mode == "embedded":
            with Server(Path(folder) / "data", fresh=True, **settings) as server:
                yield server, [server.process]
        else:
            with Cluster(folder, durable=True, fresh=True, **settings) as cluster:
                workers = [
                    cluster.add("worker", "--queue", "screen", "jobs", "--beat"),
                    cluster.add("worker", "-Q", "answer"),
                ]
                yield cluster.web, [cluster.web.process, *(worker.process for worker in workers)]


def stream_for(provider, seconds):
    provider.reset()
    provider.reply, provider.chunk_size, provider.delay = lambda _: REPLY, len(REPLY) // CHUNKS, seconds / CHUNKS


def percentiles(seconds, less=0.0):
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return 1000 * (cuts[49] - less), 1000 * (cuts[94] - less)


def direct_calls(provider):
    stream_for(provider, 0.05)
    with httpx2.Client(trust_env=False) as client:
        for text in islice(messages(), 40):
            began, body = time.perf_counter(), {"messages": [{"role": "user", "content": text}]}
            with client.stream("POST", f"{provider.base_url}/chat/completions", json=body) as response:
                arrivals = [time.perf_counter() for line in response.iter_lines() if "Certainly" in line]
            yield arrivals[0] - began


def presidio_calls(analyze):
    for text in islice(messages(), 10):
        began = time.perf_counter()
        analyze(text)
        yield time.perf_counter() - began


def together(agents, turns, every, *, scattered=False):
    async def run():
        return await asyncio.gather(*(agent.chat(turns, every, scattered=scattered) for agent in agents))

    return [delay for delays in asyncio.run(run()) for delay in delays]


def after_a_rest(agent):
    return together([agent], 1, 0.2, scattered=True)[0]


def megabytes(processes):
    pages = [int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) for process in processes]
    return " + ".join(f"{count * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}" for count in pages) + " MB"


def cpu_seconds(processes):
    fields = [Path(f"/proc/{process.pid}/stat").read_text().split() for process in processes]
    return sum(int(field[13]) + int(field[14]) for field in fields) / os.sysconf("SC_CLK_TCK")


def cpu_of_a_turn(server, processes, provider):
    """Milliseconds, for ten agents who each send three messages with 3 s replies. It includes the server's idling."""
    agents = seat_agents(server, 10)
    stream_for(provider, 0.05)
    together(agents, 1, 0)
    stream_for(provider, 3)
    before = cpu_seconds(processes)
    delays = together(agents, 3, 3.5, scattered=True)
    assert not any(agent.errors for agent in agents)
    return 1000 * (cpu_seconds(processes) - before) / len(delays)


def measure(mode, options, provider, direct, analyze):
    # The other parts measure code that is the same in both modes.
    parts = options.parts if mode == options.modes[0] else {"crowd", "memory"}.intersection(options.parts)
    if "cpu" in parts and mode == "embedded":
        with running("released", provider) as (server, processes):
            released = cpu_of_a_turn(server, processes, provider)

    with running(mode, provider) as (server, processes):
        stream_for(provider, 0.05)
        counted, short, long, *others = seat_agents(server, 11)
        together(others[:2], 3, 0)
        alone, gateway, proxied, presidio = [], [], [], []
        with litellm_proxy.running(options.litellm, provider) if options.litellm else nullcontext() as proxy:
            callers = [(gateway, f"{server.url}/v1", new_key(server))]
            callers += [(proxied, proxy, litellm_proxy.KEY)] if proxy else []
            for _, url, key in callers:
                list(converse(url, key, 3, 0))
            # In turn, so that all meet the same noise.
            for agent in others[2:]:
                alone += together([agent], 10, 0.2)
                for delays, url, key in callers:
                    delays.extend(converse(url, key, 10, 0.2))
                presidio += presidio_calls(analyze)
        (p50, p95), peer = percentiles(alone, direct), percentiles(presidio)[0]
        print(f"{mode}, one user: p50 {p50:.0f} ms, p95 {p95:.0f} ms; {p50 / peer:.1f} x Presidio's {peer:.1f} ms")
        called = percentiles(gateway, direct)
        print(f"{mode}, one gateway caller: p50 {called[0]:.0f} ms, p95 {called[1]:.0f} ms; ", end="")
        print(f"{called[0] / p50:.2f} x the chat, {called[0] / peer:.1f} x Presidio")
        if proxied:
            theirs = percentiles(proxied, direct)
            print(f"LiteLLM with Presidio: p50 {theirs[0]:.0f} ms, p95 {theirs[1]:.0f} ms; ", end="")
            print(f"the gateway takes {called[0] / theirs[0]:.2f} x that")

        if "queries" in parts:
            counts = json.loads(in_shell(server, COUNT_QUERIES.format(session_id=counted.session_id)))
            print(f"{mode}, queries for one message: median {statistics.median(counts)}, of {counts}")

        if "cpu" in parts and mode == "embedded":
            cost = cpu_of_a_turn(server, processes, provider)
            print(f"{mode}, CPU for a turn with a 3 s reply: {cost:.0f} ms, ", end="")
            print(f"{cost / released:.2f} x the {released:.0f} ms of commit {RELEASE}")

        if "long" in parts:
            stream_for(provider, 0)
            in_shell(server, LENGTHEN.format(session_id=long.session_id, turns=189))
            stream_for(provider, 0.05)
            cold = 1000 * (together([long], 1, 0)[0] - direct)
            pairs = [[after_a_rest(agent) for agent in (short, long)] for _ in range(20)]
            early, late = (percentiles(delays, direct)[0] for delays in zip(*pairs, strict=True))
            print(f"{mode}, turn 200: p50 {late:.0f} ms, {late / early:.2f} x turn 10; ", end="")
            print(f"{cold:.0f} ms in a process that is new to the session")

        if "reply" in parts and mode == "embedded":
            visitor, costs = Visitor(server.url, server.add_user("Support")), []
            for times in (1, 1, 10):
                script(provider, "paragraphs", times)
                costs.append(over_socket(server, visitor)["server CPU, ms"])
            print(f"{mode}, a reply ten times as long: {costs[2]:.0f} ms of CPU, {costs[2] / costs[1]:.1f} x")

        if "crowd" in parts:
            agents = seat_agents(server, options.agents or AGENTS[mode])
            stream_for(provider, 3)
            before = [cpu_seconds([process]) for process in processes]
            delays = together(agents, 2, 20, scattered=True)
            costs = (
                1000 * (cpu_seconds([each]) - was) / len(delays) for each, was in zip(processes, before, strict=True)
            )
            loaded = percentiles(delays, direct)
            print(f"{mode}, {len(agents)} agents: p50 {loaded[0]:.0f} ms, p95 {loaded[1]:.0f} ms, ", end="")
            print(f"{loaded[1] / p95:.1f} x one user's p95; {sum(agent.errors for agent in agents)} errors; ", end="")
            print(f"{' + '.join(f'{cost:.0f}' for cost in costs)} ms of CAMP's CPU a turn; {megabytes(processes)}")

        for batch in range(1, 6) if "memory" in options.parts else ():
            stream_for(provider, 0)
            provider.chunk_size = len(REPLY)
            agents = seat_agents(server, 100)
            for first in range(0, len(agents), 10):
                together(agents[first : first + 10], 20, 0)
            errors = sum(agent.errors for agent in agents)
            print(f"{mode}, after {2000 * batch:,} more turns: {megabytes(processes)}; {errors} errors")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modes", nargs="+", choices=AGENTS, default=["embedded"] if missing_servers() else list(AGENTS)
    )
    parser.add_argument(
        "--parts", nargs="+", choices=["one", *PARTS], default=PARTS[:-1], help="one user is always measured"
    )
    parser.add_argument("--agents", type=int, help="in the crowd (default: 50 embedded, 200 on the cluster)")
    parser.add_argument("--litellm", metavar="PATH", help="the litellm command, to measure its proxy beside /v1")
    options = parser.parse_args()
    random.seed(0)
    analyze, peer = stock_presidio()
    with RecordingProvider() as provider:
        direct, _ = percentiles(list(direct_calls(provider))), list(presidio_calls(analyze))
        print(f"A direct call: p50 {direct[0]:.1f} ms, p95 {direct[1]:.1f} ms. Its p50 is taken off every delay.")
        print(f"Presidio is {peer}.")
        for mode in options.modes:
            measure(mode, options, provider, direct[0] / 1000, analyze)
            print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
