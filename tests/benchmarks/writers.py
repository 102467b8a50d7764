"""Transactions a second that hold a turn's audit row and tallies, on PostgreSQL: python -m tests.benchmarks.writers"""

import multiprocessing
import os
import tempfile
import time
from uuid import uuid4

import django

from tests.services import MASTER_KEY, Postgres, find_program

SECONDS = 3
WRITERS = (1, 8)
# The rest of a transaction, such as round trips to another host and a replica's confirmation.
OPEN_FOR = (0, 0.005)


def write(together, results):
    django.setup()
    from django.db import transaction

    from sessions_app import audit
    from sessions_app.pipeline import tallies

    def commit(open_for):
        with transaction.atomic():
            audit.record(audit.Action.MESSAGE_SCREENED, None, uuid4(), turn=1, types={"PERSON": 1})
            tallies.count_today(tallies.Metric.TYPE, dict.fromkeys("ABCDE", 1))
            time.sleep(open_for)

    commit(0)
    done = dict.fromkeys(OPEN_FOR, 0)
    for open_for in OPEN_FOR:
        together.wait(120)
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            commit(open_for)
            done[open_for] += 1
    results.put(done)


def rates(writers):
    context = multiprocessing.get_context("spawn")
    together, results = context.Barrier(writers), context.Queue()
    processes = [context.Process(target=write, args=(together, results)) for _ in range(writers)]
    for process in processes:
        process.start()
    done = [results.get(timeout=120) for _ in processes]
    for process in processes:
        process.join()
    return {open_for: sum(each[open_for] for each in done) / SECONDS for open_for in OPEN_FOR}


def measure():
    django.setup()
    from django.core.management import call_command

    from sessions_app.audit.chain import verify_chain
    from sessions_app.models import AuditEvent
    from sessions_app.ops.setup import set_up

    call_command("migrate", verbosity=0)
    set_up()
    for writers in WRITERS:
        found = (f"{rate:.0f} if open {1000 * open_for:.0f} ms longer" for open_for, rate in rates(writers).items())
        print(f"audit row and tallies, {writers} writing: transactions a second: {', '.join(found)}")
    began = time.perf_counter()
    rows = AuditEvent.objects.count()
    print(f"sealing them: {rows / (time.perf_counter() - began):.0f} rows a second. {verify_chain().in_words}")


def main():
    if not find_program("initdb"):
        print("The audit benchmark needs PostgreSQL, so it was skipped.")
        return
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        os.environ.pop("REDIS_URL", None)
        os.environ.update(DATABASE_URL=postgres.url, CAMP_DATA_DIR=folder, CAMP_MASTER_KEY=MASTER_KEY)
        os.environ["DJANGO_SETTINGS_MODULE"] = "camp_site.settings"
        measure()


if __name__ == "__main__":
    main()
