"""Turns through chat and gateway on PostgreSQL and Redis, while every process is killed: make soak ARGS="--help"."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import requests

from tests.processes import MANAGE
from tests.server import eventually
from tests.services import missing_servers
from tests.soak import planted
from tests.soak.checks import Checks
from tests.soak.installation import Installation
from tests.soak.provider import Provider
from tests.soak.traffic import Traffic
from tests.soak.upsets import KINDS, Upsets

SHOWN = 5


def soak(folder, options):
    """By check, what it found."""
    command = [MANAGE[0], planted.__file__, MANAGE[1]] if options.plant else MANAGE
    with Provider() as provider, Installation(folder, provider, command, SOAK_PLANT=" ".join(options.plant)) as site:
        traffic = Traffic(site.web, options)
        upsets = Upsets(site, provider, traffic)
        with traffic:
            upsets.run(options)
        unready = list(await_rest(site))
        checks = Checks(traffic.said, provider.received, site.records(), upsets.before_erasure)
        found = {
            "lost": [*checks.lost()],
            "doubled": [*checks.doubled(upsets.outages)],
            "unscreened": [*checks.unscreened()],
            "limits": [*checks.limits()],
            "ledger": [*checks.ledger(upsets.outages)],
            "chain": [*broken_chain(site), *checks.audited()],
            "erasure": [*checks.erased()],
            "backups": [problem for backup in upsets.backups for problem in restore(site, *backup)],
            "processes": [*site.unexpected_exits, *upsets.problems, *unready],
        }
        dumps = [site.postgres_tool("pg_restore", "--file=-", file) for file, *_ in upsets.backups]
        dumps.append(site.postgres_tool("pg_dump", site.cluster.postgres.url))
    places = {
        "logs": (site.logs.read_bytes(), '"screened"'),
        "dump": (b"".join(dumps), "message_screened"),
        # Only base64 holds a task's arguments.
        "redis": (site.redis_log.read_bytes(), '{"callbacks": null'),
    }
    found |= {name: [*checks.readable_in(*place)] for name, place in places.items()}
    summarise(traffic, upsets, provider, checks)
    print("Searched:", listed({name: f"{len(data) / 1e6:.1f} MB" for name, (data, _) in places.items()}))
    return found


def await_rest(site):
    def is_at_rest():
        with site.cluster.postgres.connect() as database:
            unfinished = database.execute("SELECT 1 FROM sessions_app_turn WHERE lease_until IS NOT NULL").fetchone()
        time.sleep(1)
        return not unfinished and requests.get(f"{site.web.url}/readyz", timeout=30).ok

    with suppress(AssertionError):
        eventually(is_at_rest, timeout=60)
    if down := requests.get(f"{site.web.url}/readyz", timeout=30).json()["down"]:
        yield f"Down at the end: {', '.join(down)}"
    yield from (f"{name} has exited by itself" for name, part in site.parts.items() if part.process.poll() is not None)


def broken_chain(site, **settings):
    done = site.camp("verify_audit", **settings)
    if done.returncode or "is intact" not in done.stdout:
        yield (done.stdout + done.stderr).strip()


def restore(site, file, master_key, answered):
    """Into a new database, where every session must open, with every turn that had been answered."""
    postgres, name = site.cluster.postgres, file.stem.replace("-", "_")
    with postgres.connect() as database:
        database.execute(f"CREATE DATABASE {name}")
    settings = {"DATABASE_URL": f"{postgres.url.rpartition('/')[0]}/{name}", "CAMP_MASTER_KEY": master_key}
    site.postgres_tool("pg_restore", "--no-owner", "--single-transaction", "--dbname", settings["DATABASE_URL"], file)
    yield from (f"{file.name}: {problem}" for problem in broken_chain(site, **settings))
    turns = [turn for session in site.records(**settings) for turn in session["turns"]]
    if missing := answered - {turn["id"] for turn in turns if turn["status"] == "done"}:
        yield f"{file.name} lacks {len(missing)} turns that had been answered"


def summarise(traffic, upsets, provider, checks):
    everything = traffic.said.values()
    turns = [said for said in everything if not said.message.is_over]
    chats, answered = sum(said.conversation.is_chat for said in turns), sum(bool(said.reply) for said in turns)
    erased = sum(said.conversation.is_erased and not said.reply for said in turns)
    print(f"\nTurns: {len(turns)}, {chats} by chat and {len(turns) - chats} by gateway.", end=" ")
    print(f"{answered} were answered, and {erased} erased in mid-reply.")
    print("At a limit:", listed(Counter(said.message.limit for said in turns if said.message.limit)))
    print("Over a limit:", listed(Counter(said.message.limit for said in everything if said.message.is_over)))
    print("Upsets:", listed(upsets.done))
    print("Further tries:", listed(Counter(setback for said in everything for setback in said.setbacks)))
    print(f"The provider received {len(provider.received)} requests.", end=" ")
    print(f"The ledger counts {checks.rows_never_received} more as sent.")


def listed(counts):
    return "; ".join(f"{name}: {count}" for name, count in sorted(counts.items())) or "none"


def parse():
    parser = argparse.ArgumentParser(prog="make soak", description=__doc__)
    add = parser.add_argument
    add("--turns", type=int, default=2000, help="at least this many, from 1 to 5,000 (default: %(default)s)")
    add("--seed", type=int, default=1, help="fixes the messages and the upsets, but not their timing")
    add("--clients", type=int, default=24, help="conversations at a time (default: %(default)s)")
    add("--upsets", nargs="*", choices=KINDS, default=KINDS, help="default: all")
    add("--patience", type=int, default=300, help="seconds after which a message is lost (default: %(default)s)")
    add("--minutes", type=int, default=45, help="after which the run is given up (default: %(default)s)")
    add("--plant", nargs="+", choices=planted.CHECKS, default=[], help="plant a fault that must fail this check")
    options = parser.parse_args()
    if not 0 < options.turns <= 5000 or min(options.clients, options.patience, options.minutes) < 1:
        parser.error("--turns is from 1 to 5,000, and --clients, --patience and --minutes are 1 or more.")
    if missing := missing_servers():
        parser.error(f"It needs PostgreSQL and Redis, and cannot find {' or '.join(missing)}.")
    return options


def main():
    options, began = parse(), time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"FAILED: not finished after {options.minutes} minutes."))
    signal.alarm(60 * options.minutes)
    folder = Path(tempfile.mkdtemp(prefix="camp-soak-"))
    print(f"Seed {options.seed}. Logs and backups are in {folder}, which is deleted if every check passes.")
    found = soak(folder, options)
    print(f"It took {time.monotonic() - began:.0f} s.\n")
    for check, problems in found.items():
        print(f"{check:<11}{f'FAILED, {len(problems)} found' if problems else 'ok'}")
        for problem in problems[:SHOWN]:
            print(f"  {problem}")
    if any(found.values()):
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
