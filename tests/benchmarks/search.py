"""An agent's search with 100 and 1,000 sessions: python -m tests.benchmarks.search [--postgresql]

It exits with 1 if word lists do not make the slowest search three times as quick.
"""

import random
import statistics
import sys
import time
import uuid
from datetime import timedelta

from faker import Faker

from tests.benchmarks.database import install

SIZES = (100, 1_000)
TURNS, WORDS = 10, 40
ROUNDS = 3
LEAST_TIMES_QUICKER = 3
# The first reads every session, and the second stops at a page of results.
QUERIES = ("zyzzyva", "the")


def grow_to(size, owner):
    from django.db import transaction
    from django.utils import timezone

    from engine import Message, Role
    from sessions_app.core.encryption import new_wrapped_key
    from sessions_app.models import ChatSession, Policy, Turn

    chance, words, policy = random.Random(size), Faker().get_words_list(), Policy.objects.first()
    version, sessions, turns = policy.current, [], []

    def message(length):
        return Message(Role.USER, f"{' '.join(chance.choices(words, k=length))}, order {chance.randrange(10**6)}.")

    with transaction.atomic():
        for _ in range(size - ChatSession.objects.count()):
            session = ChatSession(owner=owner, policy=policy, turn_count=TURNS)
            session.wrapped_key = new_wrapped_key(str(session.id))
            session.title_message = Message(Role.USER, "A case")
            sessions.append(session)
            for index in range(TURNS):
                turn = Turn(session=session, index=index, client_id=uuid.uuid4(), policy_version=version)
                turn.revision, turn.score, turn.triggered, turn.distinct_values = 1, 0, False, 0
                turn.message, turn.status = message(WORDS - 2), Turn.Status.DONE
                turns.append(turn)
        ChatSession.objects.bulk_create(sessions, batch_size=500)
        Turn.objects.bulk_create(turns, batch_size=500)
        ChatSession.objects.update(updated_at=timezone.now() - timedelta(days=1))


def milliseconds(client, query):
    """CPU time, which on PostgreSQL leaves out the database's."""
    started = time.process_time()
    assert client.post("/chat/sessions/", {"q": query}).status_code == 200
    return 1000 * (time.process_time() - started)


def measure():
    from django.test import Client

    from sessions_app.accounts.actions import create_user
    from sessions_app.models import ChatSession, WordList
    from sessions_app.models.sessions import WORDS_UNLISTED
    from sessions_app.pipeline.word_lists import list_words

    client, agent = Client(SERVER_NAME="localhost"), create_user("agent", "password", ["Support"])
    client.force_login(agent)
    # The first request also loads the views and templates.
    milliseconds(client, QUERIES[0])
    for size in SIZES:
        grow_to(size, agent)
        WordList.objects.all().delete()
        ChatSession.objects.update(listed_turns=0)
        unlisted, sweeps = milliseconds(client, QUERIES[0]), 0
        while ChatSession.objects.filter(WORDS_UNLISTED).exists():
            list_words()
            sweeps += 1
        none, page = (statistics.median(milliseconds(client, query) for _ in range(ROUNDS)) for query in QUERIES)
        print(f"{size:,} sessions: no match {none:.0f} ms, a page of matches {page:.0f} ms")
        print(f"  Before {sweeps} sweeps had listed their words: no match {unlisted:.0f} ms")
        yield unlisted / none


def main():
    install(__doc__)
    *_, largest = measure()
    return int(largest < LEAST_TIMES_QUICKER)


if __name__ == "__main__":
    sys.exit(main())
