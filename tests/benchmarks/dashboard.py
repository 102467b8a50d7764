"""The dashboard's pages with 100,000 sessions against 1,000: python -m tests.benchmarks.dashboard [--postgresql]

It builds two databases in a temporary folder (about 2 GB), and exits with 1 if a page misses the target.
"""

import argparse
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
    "?days=90&sort=-exposure",
    "?days=1&sort=-exposure",
    "?days=90&exposure=CRITICAL",
    "?days=90&identifying=yes&sort=-exposure",
    "?days=90&sent=USERNAME",
    "?days=90&way_in=gateway&sort=-exposure",
    # These match nothing, so no search can stop early.
    "?days=90&band=LOW&triggered=yes",
    "?days=90&band=LOW&triggered=yes&sort=-score",
    "?days=90&policy=1&band=LOW&review=flagged&sort=-blocks",
    "?days=90&sent=PASSPORT&sort=-exposure",
    "queue/",
    "queue/?identifying=yes",
    "alerts/",
    "audit/",
    "audit/?actor=ALL",
]
AUDIT_FILTERS = ["action=request_sent", "action=value_revealed", "actor=ALL", "session=0123abcd"]
AUDIT_PAGES = ["audit/", *(f"audit/?{asked}" for asked in AUDIT_FILTERS)]
LIMITED_PAGES = ["", "?days=90&sort=-exposure", "?days=90&sent=USERNAME", "queue/", "alerts/", *AUDIT_PAGES]
# By the name of its officer: the teams that they are limited to, and their pages.
OFFICERS = {
    "all": (None, PAGES),
    "1 team": (["Team 0"], LIMITED_PAGES),
    "3 teams": (["Team 0", "Team 1", "Team 2"], LIMITED_PAGES),
    "dormant": (["Dormant"], AUDIT_PAGES),
}
# One for each database, so that connections stay open as they do in the server.
POOLS = {}


def use(size):
    from django.conf import settings
    from django.db import connection

    connection.close()
    if connection.vendor == "sqlite":
        connection.settings_dict["NAME"] = settings.CAMP_DATA_DIR / f"{size}.sqlite3"
    else:
        connection.settings_dict["NAME"] = f"camp_{size}"
        connection._connection_pools = POOLS.setdefault(size, {})


def build(size):
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client

    from sessions_app.accounts.actions import create_user
    from sessions_app.models import AuditEvent, ChatSession, Team, TeamLimit, Turn
    from sessions_app.ops.setup import set_up
    from tests.benchmarks.crowd import insert_crowd

    if connection.vendor == "postgresql":
        connection.cursor().execute(f"CREATE DATABASE camp_{size}")
    use(size)
    call_command("migrate", verbosity=0)
    set_up()
    users = {name: create_user(name.replace(" ", "_"), "password", ["Compliance"]) for name in OFFICERS}
    insert_crowd(size)
    # A large team whose audit rows are all old.
    dormant, oldest = Team.objects.create(name="Dormant"), AuditEvent.objects.count() // 8
    AuditEvent.objects.filter(number__lt=oldest).exclude(session_id=None).update(team_id=dormant.pk)
    clients = {name: Client(SERVER_NAME="localhost") for name in OFFICERS}
    for name, (teams, _) in OFFICERS.items():
        if teams:
            TeamLimit.objects.create(pk=users[name].pk).teams.set(Team.objects.filter(name__in=teams))
        clients[name].force_login(users[name])
    if connection.vendor == "postgresql":
        # As autovacuum would have.
        connection.cursor().execute("VACUUM ANALYZE")
    print(", ".join(f"{model.objects.count():,} {model.__name__}" for model in (ChatSession, Turn, AuditEvent)))
    return clients


def visit(size, client, page):
    """Milliseconds and queries for one request, from taking a connection to the finished page."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    use(size)
    connection.queries_log.clear()
    started = time.perf_counter()
    with CaptureQueriesContext(connection) as queries:
        response = client.get("/dashboard/" + page)
    elapsed = time.perf_counter() - started
    assert response.status_code == 200, (page, response.status_code)
    return 1000 * elapsed, len(queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="on a server that it starts, in place of SQLite")
    parser.add_argument("--pages", default="", help="only those whose address begins so, such as audit/")
    options = parser.parse_args()
    os.environ["CAMP_TEST_SERVERS"] = "1" * options.postgresql
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    clients = {size: build(size) for size in SIZES}
    print(f"{'Oversees':<9}{'/dashboard/':<58}{'small ms':>9}{'large ms':>9}{'ratio':>7}  queries")
    missed = 0
    for officer, page in ((name, page) for name, (_, pages) in OFFICERS.items() for page in pages):
        if not page.startswith(options.pages):
            continue
        rounds = [[visit(size, clients[size][officer], page) for size in SIZES] for _ in range(ROUNDS)]
        small, large = (statistics.median(ms for ms, _ in visits) for visits in zip(*rounds, strict=True))
        few, many = (queries for _, queries in rounds[-1])
        miss = large > MOST_TIMES_SLOWER * small or few != many
        missed += miss
        times = f"{small:9.1f}{large:9.1f}{large / small:7.2f}"
        print(f"{officer:<9}{page:<58}{times}  {few} and {many}{'  MISSED' * miss}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
