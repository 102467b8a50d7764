"""Many sessions, inserted in bulk. Their sealed fields are noise, so decrypting one raises."""

import random
import uuid
from collections import Counter
from datetime import timedelta
from itertools import islice

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from engine import PRESETS, band_of, exposure_score, is_identifying
from sessions_app.models import Alert, ChatSession, Policy, Tally, Team
from sessions_app.pipeline.tallies import standing

DAYS = 90
AGENTS = 200
TEAMS = 8
TURNS = 10
# A band's share of the sessions, and its scores.
BANDS = {"LOW": (55, 0, 1), "MODERATE": (22, 1, 2), "HIGH": (13, 2, 3), "CRITICAL": (10, 3, 12)}
# With how often each is sent in clear, against the others.
TYPES = {"LOCATION": 30, "ORGANIZATION": 30, "FINANCIAL_AMOUNT": 20, "AGE": 10, "MEDICAL": 10, "SALARY": 5, "PERSON": 5}
TYPES |= {"EMAIL_ADDRESS": 2, "PHONE_NUMBER": 2, "DATE_OF_BIRTH": 1, "IP_ADDRESS": 1, "USERNAME": 1}

# The dashboard reads neither. They are here to make the database as large as it would be.
BALLAST = f"""
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < {TURNS})
INSERT INTO sessions_app_turn (
    session_id, "index", client_id, revision, created_at, policy_version_id, sealed_message, sealed_reply, decision,
    score, band, triggered, types, new_values, findings, distinct_values, removed, status, attempt, lapses,
    stop_requested, error, request_count, omitted_turns, has_files, article_ids, team_ids, has_hidden_terms)
SELECT s.id, n, NEW_UUID, n, updated_at, v.id, sealed_title, substr(sealed_state, 1, 450), 'PASS',
    score, band, false, '{{}}', '{{}}', '{{}}', 0, false, 'done', 1, 0, false, '', 1, 0, false, '[]', '[]', false
FROM sessions_app_chatsession s CROSS JOIN sessions_app_policyversion v CROSS JOIN counter
WHERE v.policy_id = s.policy_id;

INSERT INTO sessions_app_auditevent (number, at, actor, action, session_id, details, digest, team_id)
SELECT (SELECT max(number) FROM sessions_app_auditevent) + row_number() OVER (),
    created_at, 'agent', column1, session_id, '{{}}', '{"0" * 64}',
    (SELECT team_id FROM sessions_app_chatsession WHERE id = session_id)
FROM sessions_app_turn CROSS JOIN (VALUES ('message_screened'), ('request_sent')) AS actions
"""
NEW_UUID = {"sqlite": "lower(hex(randomblob(16)))", "postgresql": "gen_random_uuid()"}


@transaction.atomic
def insert_crowd(count):
    """Turns, audit rows, alerts and tallies follow from the sessions, so there must be none yet."""
    teams = Team.objects.bulk_create(Team(name=f"Team {number}") for number in range(TEAMS))
    agents = User.objects.bulk_create(User(username=f"agent{number}") for number in range(AGENTS))
    sessions, counts = _sessions(count, agents, teams), Counter()
    while batch := ChatSession.objects.bulk_create(islice(sessions, 500)):
        Alert.objects.bulk_create(_alert(session) for session in batch if session.band == "CRITICAL")
        for session in batch:
            counts.update({(*key, session.team_id): count for key, count in _tallies(session).items()})
    Tally.objects.bulk_create(
        (
            Tally(metric=metric, day=day, key=key, team_id=team, count=n)
            for (metric, day, key, team), n in counts.items()
        ),
        batch_size=500,
    )
    with connection.cursor() as cursor:
        for statement in BALLAST.replace("NEW_UUID", NEW_UUID[connection.vendor]).split(";"):
            cursor.execute(statement)


def _alert(session):
    officer = None if session.review == "unreviewed" else session.owner
    return Alert(
        kind="critical", session=session, team=session.team, raised_at=session.updated_at, acknowledged_by=officer
    )


def _tallies(session):
    counts, at = standing(session), session.updated_at
    counts.update(("sent_in_clear", at.date(), kind) for kind in session.sent_in_clear.values())
    for turn in range(TURNS):
        is_hidden = session.triggered and turn >= session.trigger_turn
        decision = "BLOCK" if turn < session.block_count else "PSEUDONYMIZE" if is_hidden else "PASS"
        counts["decision", at.date(), decision] += 1
        counts["decision_by_hour", at.date(), f"{at.hour:02} {decision}"] += 1
        counts["type", at.date(), list(TYPES)[(session.id.int + turn) % len(TYPES)]] += turn < session.score
        counts["finding", at.date(), "PERSON"] += (session.id.int + turn) % 97 == 0
    return +counts


def _what_left(chance, score):
    types = sorted(set(chance.choices(list(TYPES), list(TYPES.values()), k=chance.randint(0, min(round(score), 4)))))
    exposure = exposure_score(types, PRESETS["General"])
    return {
        "sent_in_clear": {str(number): kind for number, kind in enumerate(types, 1)},
        "types_left": f",{','.join(types)}," if types else "",
        "exposure": exposure,
        "exposure_band": band_of(exposure),
        "identifying_left": sum(is_identifying(kind) and kind != "LOCATION" for kind in types),
        "identifying_stayed": round(score),
    }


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
            **_what_left(chance, score),
            way_in=chance.choices(["chat", "gateway"], [9, 1])[0],
            review=chance.choices(["cleared", "flagged"], [9, 1])[0] if reviewed else "unreviewed",
            created_at=at - timedelta(minutes=10),
            updated_at=at,
        )
