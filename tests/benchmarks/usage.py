"""The usage page with 100,000 sessions against 1,000: python -m tests.benchmarks.usage [--postgresql]

It exits with 1 if a period misses the target.
"""

import random
import statistics
import sys
import time
from datetime import timedelta

from tests.benchmarks.database import install

SIZES = (1_000, 100_000)
PERIODS = (1, 30, 90)
ROUNDS = 9
MOST_TIMES_SLOWER = 3

# A turn and a request for each session that has none.
ONE_REQUEST_EACH = """
INSERT INTO sessions_app_turn (
    session_id, "index", client_id, revision, created_at, policy_version_id, sealed_message, decision, score, band,
    triggered, types, new_values, findings, distinct_values, removed, status, attempt, lapses, stop_requested, error,
    request_count, omitted_turns, has_files, article_ids, team_ids, has_hidden_terms)
SELECT s.id, 0, s.id, 1, s.created_at, v.id, wrapped_key, 'PASS', 0, 'LOW',
    false, '{}', '{}', '{}', 0, false, 'done', 1, 0, false, '', 1, 0, false, '[]', '[]', false
FROM sessions_app_chatsession s JOIN sessions_app_policyversion v ON v.policy_id = s.policy_id WHERE turn_count = 0;

INSERT INTO sessions_app_providerrequest (
    session_id, number, turn_id, policy_version_id, provider, model, sent_at, first_position, last_position,
    omitted_turns, prompt_tokens, completion_tokens, first_word_ms, failure)
SELECT s.id, 1, t.id, policy_version_id, 'Provider', 'model', s.created_at, 1, 1,
    0, 900, 200, 400, CASE WHEN t.id % 100 = 0 THEN 'timeout' ELSE '' END
FROM sessions_app_turn t JOIN sessions_app_chatsession s ON s.id = t.session_id WHERE turn_count = 0
ORDER BY s.created_at;

UPDATE sessions_app_chatsession SET turn_count = 1 WHERE turn_count = 0
"""


def grow_to(size, owner):
    from django.db import connection, transaction
    from django.utils import timezone

    from sessions_app.models import ChatSession, Policy, Team
    from sessions_app.ops.usage.counting import count_requests

    chance, now = random.Random(size), timezone.now()
    teams, policies = list(Team.objects.all()), list(Policy.objects.all())
    sessions = (
        ChatSession(
            owner=owner,
            team=chance.choice(teams),
            policy=chance.choice(policies),
            created_at=now - timedelta(chance.uniform(0, 90)),
        )
        for _ in range(size - ChatSession.objects.count())
    )
    with transaction.atomic(), connection.cursor() as cursor:
        ChatSession.objects.bulk_create(sessions, batch_size=500)
        for statement in ONE_REQUEST_EACH.split(";"):
            cursor.execute(statement)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
    started = time.perf_counter()
    while count_requests():
        pass
    print(f"Counted up to {size:,} requests in {time.perf_counter() - started:.1f} s")
    if connection.vendor == "postgresql":
        # As autovacuum would have.
        connection.cursor().execute("VACUUM ANALYZE")


def milliseconds(client, days):
    started = time.perf_counter()
    assert client.get("/admin/sessions_app/dailyusage/", {"days": days}).status_code == 200
    return 1000 * (time.perf_counter() - started)


def measure():
    from django.test import Client

    from sessions_app.accounts.actions import create_user
    from sessions_app.models import Price, Team

    Team.objects.bulk_create(Team(name=f"Team {number}") for number in range(8))
    Price.objects.create(model="model", prompt_price=1, completion_price=4)
    client, admin = Client(SERVER_NAME="localhost"), create_user("boss", "password", ["Admin"])
    client.force_login(admin)
    for size in SIZES:
        grow_to(size, admin)
        yield [statistics.median(milliseconds(client, days) for _ in range(ROUNDS)) for days in PERIODS]


def main():
    install(__doc__)
    rows = list(zip(PERIODS, *measure(), strict=True))
    for days, small, large in rows:
        print(f"{days:>2} days: {small:.0f} and {large:.0f} ms, {large / small:.2f} times")
    return int(any(large > MOST_TIMES_SLOWER * small for _, small, large in rows))


if __name__ == "__main__":
    sys.exit(main())
