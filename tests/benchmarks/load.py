"""The delay that CAMP adds to a reply's first word, over real websockets: make bench ARGS="--help"."""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import httpx2

from tests.benchmarks.agents import messages, seat_agents
from tests.benchmarks.peer import stock_presidio
from tests.recording_provider import RecordingProvider
from tests.server import Server
from tests.services import Cluster, missing_servers

REPLY = "Certainly, we are sorry about the parcel and will send a new one today. " * 8
CHUNKS = 48
AGENTS = {"embedded": 50, "cluster": 200}
# A user may send 60 messages a minute.
SHORTEST_PAUSE = 1.02
PARTS = ("one", "crowd", "long", "memory")


@contextmanager
def running(mode, provider):
    """The web server, and every process of CAMP's own."""
    settings = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder"}
    with tempfile.TemporaryDirectory() as folder:
        if mode == "embedded":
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
    for text in islice(messages(), 60):
        began = time.perf_counter()
        analyze(text)
        yield time.perf_counter() - began


def together(agents, turns, every, *, scattered=False):
    async def run():
        return await asyncio.gather(*(agent.chat(turns, every, scattered=scattered) for agent in agents))

    return [delay for delays in asyncio.run(run()) for delay in delays]


def paced(times):
    for _ in range(times):
        time.sleep(SHORTEST_PAUSE)
        yield


def megabytes(processes):
    pages = [int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) for process in processes]
    return " + ".join(f"{count * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}" for count in pages) + " MB"


def cpu_seconds(processes):
    fields = [Path(f"/proc/{process.pid}/stat").read_text().split() for process in processes]
    return sum(int(field[13]) + int(field[14]) for field in fields) / os.sysconf("SC_CLK_TCK")


def measure(mode, options, provider, direct, presidio):
    with running(mode, provider) as (server, processes):
        stream_for(provider, 0.05)
        together(seat_agents(server, 2), 3, 0)
        alone = [delay for agent in seat_agents(server, 6) for delay in together([agent], 10, 0.2)]
        p50, p95 = percentiles(alone, direct)
        print(f"{mode}, one user: p50 {p50:.0f} ms, p95 {p95:.0f} ms; p50 is {p50 / presidio:.1f} x Presidio")

        if "crowd" in options.parts:
            agents = seat_agents(server, options.agents or AGENTS[mode])
            stream_for(provider, 3)
            before = cpu_seconds(processes)
            delays = together(agents, 3, 20, scattered=True)
            cost = 1000 * (cpu_seconds(processes) - before) / len(delays)
            loaded = percentiles(delays, direct)
            print(f"{mode}, {len(agents)} agents: p50 {loaded[0]:.0f} ms, p95 {loaded[1]:.0f} ms, ", end="")
            print(f"{loaded[1] / p95:.1f} x one user's p95; {sum(agent.errors for agent in agents)} errors; ", end="")
            print(f"{cost:.0f} ms of CAMP's CPU a turn; {megabytes(processes)}")

        if "long" in options.parts:
            stream_for(provider, 0.05)
            short, long = seat_agents(server, 2)
            together([long], 190, SHORTEST_PAUSE)
            # In turn, so that both meet the same noise.
            pairs = [[together([agent], 1, 0)[0] for agent in (short, long)] for _ in paced(20)]
            early, late = (percentiles(delays, direct)[0] for delays in zip(*pairs, strict=True))
            print(f"{mode}, turn 200: p50 {late:.0f} ms, {late / early:.1f} x turn 10")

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
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["one", "crowd", "long"])
    parser.add_argument("--agents", type=int, help="in the crowd (default: 50 embedded, 200 on the cluster)")
    options = parser.parse_args()
    random.seed(0)
    analyze, peer = stock_presidio()
    with RecordingProvider() as provider:
        direct, presidio = percentiles(list(direct_calls(provider))), percentiles(list(presidio_calls(analyze))[10:])
        print(f"A direct call: p50 {direct[0]:.1f} ms, p95 {direct[1]:.1f} ms. Its p50 is taken off every delay.")
        print(f"{peer}: p50 {presidio[0]:.1f} ms, p95 {presidio[1]:.1f} ms")
        for mode in options.modes:
            measure(mode, options, provider, direct[0] / 1000, presidio[0])
            print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
