"""Many sessions, inserted in bulk into SQLite. Their sealed fields are noise, so decrypting one raises."""

import random
import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from sessions_app.models import ChatSession, Policy, Team

DAYS = 90
AGENTS = 200
TURNS = 10
# A band's share of the sessions, and its scores.
BANDS = {"LOW": (55, 0, 1), "MODERATE": (22, 1, 2), "HIGH": (13, 2, 3), "CRITICAL": (10, 3, 12)}

DERIVED_ROWS = f"""
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < {TURNS})
INSERT INTO sessions_app_turn (
    session_id, "index", client_id, revision, created_at, policy_version_id, sealed_message, sealed_reply, decision,
    score, band, triggered, types, new_values, findings, distinct_values, removed, status, attempt, lapses,
    stop_requested, error, request_count, omitted_turns, has_files, article_ids, team_ids, has_hidden_terms)
SELECT s.id, n, printf('%032x', n), n, updated_at, v.id, randomblob(200), randomblob(400),
    CASE WHEN n < block_count THEN 'BLOCK' WHEN n >= trigger_turn THEN 'PSEUDONYMIZE' ELSE 'PASS' END,
    score, band, coalesce(n >= trigger_turn, 0),
    CASE WHEN n < score THEN json_object(json_extract(:types, '$[' || ((s.rowid + n) % 12) || ']'), 1) ELSE '{{}}' END,
    '{{}}', CASE WHEN (s.rowid + n) % 97 = 0 THEN '{{"PERSON": 1}}' ELSE '{{}}' END, 0, 0, 'done', 1, 0, 0, '', 1, 0,
    0, '[]', '[]', 0
FROM sessions_app_chatsession s CROSS JOIN sessions_app_policyversion v ON v.policy_id = s.policy_id CROSS JOIN counter;

INSERT INTO sessions_app_auditevent (number, at, actor, action, session_id, details, digest)
SELECT (SELECT max(number) FROM sessions_app_auditevent) + row_number() OVER (),
    t.created_at, username, column1, session_id, json_object('turn', "index"), hex(randomblob(32))
FROM sessions_app_turn t CROSS JOIN sessions_app_chatsession s ON s.id = session_id
CROSS JOIN auth_user u ON u.id = owner_id CROSS JOIN (VALUES ('message_screened'), ('request_sent'));

INSERT INTO sessions_app_alert (kind, session_id, detail, raised_at, acknowledged_by_id)
SELECT 'critical', id, printf('It scored %.2f.', score), updated_at, CASE WHEN review != 'unreviewed' THEN owner_id END
FROM sessions_app_chatsession WHERE band = 'CRITICAL' ORDER BY updated_at;

INSERT INTO sessions_app_tally (metric, day, key, count)
SELECT 'band', date(updated_at), band, count(*) FROM sessions_app_chatsession GROUP BY 2, 3
UNION ALL SELECT 'sent_in_clear', date(updated_at), j.value, count(*)
    FROM sessions_app_chatsession, json_each(sent_in_clear) j GROUP BY 2, 3
UNION ALL SELECT 'decision', date(created_at), decision, count(*) FROM sessions_app_turn GROUP BY 2, 3
UNION ALL SELECT 'decision_by_hour', date(created_at), strftime('%H ', created_at) || decision, count(*)
    FROM sessions_app_turn GROUP BY 2, 3
UNION ALL SELECT 'type', date(created_at), j.key, sum(j.value) FROM sessions_app_turn, json_each(types) j GROUP BY 2, 3
UNION ALL SELECT 'finding', date(created_at), j.key, sum(j.value)
    FROM sessions_app_turn, json_each(findings) j GROUP BY 2, 3
"""
TYPES = """["PERSON", "EMAIL_ADDRESS", "LOCATION", "PHONE_NUMBER", "ORGANIZATION", "DATE_OF_BIRTH", "MEDICAL", "AGE",
    "SALARY", "FINANCIAL_AMOUNT", "IP_ADDRESS", "USERNAME"]"""


@transaction.atomic
def insert_crowd(count):
    """Turns, audit rows, alerts and tallies follow from the sessions, so there must be none yet."""
    teams = Team.objects.bulk_create(Team(name=f"Team {number}") for number in range(8))
    agents = User.objects.bulk_create(User(username=f"agent{number}") for number in range(AGENTS))
    ChatSession.objects.bulk_create(_sessions(count, agents, teams), batch_size=500)
    for statement in DERIVED_ROWS.split(";"):
        connection.connection.execute(statement, {"types": TYPES})


def _sessions(count, agents, teams):
    chance, now, policies = random.Random(0), timezone.now(), list(Policy.objects.all())
    for number in range(count):
        at = now - timedelta(DAYS) * (1 - (number + 1) / count)
        agent = int(chance.triangular(0, AGENTS, 0))
        (band,) = chance.choices(list(BANDS), [share for share, _, _ in BANDS.values()])
        score = round(chance.uniform(*BANDS[band][1:]) - 0.005, 2) if band != "LOW" else chance.choice([0, 0, 0.6, 0.8])
        reviewed = score >= 2 and chance.random() < 0.7
        yield ChatSession(
            id=uuid.UUID(int=chance.getrandbits(128)),
            owner=agents[agent],
            team=teams[agent % len(teams)],
            policy=chance.choices(policies, [1 / rank**2 for rank in range(1, len(policies) + 1)])[0],
            wrapped_key=chance.randbytes(61),
            sealed_title=chance.randbytes(150),
            sealed_state=chance.randbytes(500 + int(700 * score)),
            turn_count=TURNS,
            request_count=TURNS,
            score=score,
            band=band,
            trigger_turn=chance.randrange(TURNS) if score >= 2 else None,
            block_count=chance.choices([0, 1, 2, 3], [80, 14, 4, 2])[0] if score >= 1 else 0,
            sent_in_clear={"1": chance.choice(["PERSON", "EMAIL_ADDRESS", "LOCATION"])} if score else {},
            review=chance.choices(["cleared", "flagged"], [9, 1])[0] if reviewed else "unreviewed",
            created_at=at - timedelta(minutes=10),
            updated_at=at,
        )
