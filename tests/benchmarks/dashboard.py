"""The dashboard's pages with 100,000 sessions against 1,000: python -m tests.benchmarks.dashboard

It builds two SQLite databases in a temporary folder (about 2 GB), and exits with 1 if a page misses the target.
"""

import os
import statistics
import sys
import time

import django

SIZES = (1_000, 100_000)
ROUNDS = 9
MOST_TIMES_SLOWER = 3
PAGES = [
    "",
    "?days=1",
    "?days=90",
    "?days=90&page=20",
    "?days=1&sort=-score",
    "?sort=-score",
    "?days=90&sort=-score",
    "?days=90&sort=score",
    "?days=90&sort=-blocks",
    "?days=90&sort=activity",
    "?band=CRITICAL",
    "?days=90&band=LOW&sort=-score",
    "?days=90&agent=agent7",
    "?days=90&agent=agent190&sort=-score",
    "?days=90&team=1&sort=-score",
    "?days=90&policy=1&sort=-blocks",
    "?days=90&review=flagged",
    "?days=90&review=unreviewed&sort=-blocks",
    "?days=90&triggered=yes&blocks=yes",
    "?days=90&blocks=no&sort=-score",
    "?days=90&team=2&policy=2&band=HIGH&review=unreviewed",
    # These match nothing, so no search can stop early.
    "?days=90&band=LOW&triggered=yes",
    "?days=90&band=LOW&triggered=yes&sort=-score",
    "?days=90&policy=1&band=LOW&review=flagged&sort=-blocks",
    "queue/",
    "alerts/",
]


def use(size):
    from django.conf import settings
    from django.db import connection

    connection.close()
    connection.settings_dict["NAME"] = settings.CAMP_DATA_DIR / f"{size}.sqlite3"


def build(size):
    from django.core.management import call_command
    from django.test import Client

    from sessions_app.accounts.actions import create_user
    from sessions_app.models import AuditEvent, ChatSession, Turn
    from sessions_app.ops.setup import set_up
    from tests.benchmarks.crowd import insert_crowd

    use(size)
    call_command("migrate", verbosity=0)
    set_up()
    client = Client(SERVER_NAME="localhost")
    client.force_login(create_user("officer", "password", ["Compliance"]))
    insert_crowd(size)
    print(", ".join(f"{model.objects.count():,} {model.__name__}" for model in (ChatSession, Turn, AuditEvent)))
    return client


def visit(size, client, page):
    """Milliseconds and queries for one request, on a new connection as in the server."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    use(size)
    started = time.perf_counter()
    with CaptureQueriesContext(connection) as queries:
        response = client.get("/dashboard/" + page)
    elapsed = time.perf_counter() - started
    assert response.status_code == 200, (page, response.status_code)
    return 1000 * elapsed, len(queries)


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    clients = {size: build(size) for size in SIZES}
    print(f"{'/dashboard/':<58}{'small ms':>9}{'large ms':>9}{'ratio':>7}  queries")
    missed = 0
    for page in PAGES:
        rounds = [[visit(size, clients[size], page) for size in SIZES] for _ in range(ROUNDS)]
        small, large = (statistics.median(ms for ms, _ in visits) for visits in zip(*rounds, strict=True))
        few, many = (queries for _, queries in rounds[-1])
        miss = large > MOST_TIMES_SLOWER * small or few != many
        missed += miss
        print(f"{page:<58}{small:9.1f}{large:9.1f}{large / small:7.2f}  {few} and {many}{'  MISSED' * miss}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
