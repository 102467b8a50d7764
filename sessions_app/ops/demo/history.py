"""Playing the stories at moments in the past weeks."""

import threading
import uuid
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random

import time_machine
from django.contrib.auth.models import User
from faker import Faker

from engine import ProtectedPrompt
from sessions_app import approvals
from sessions_app.chat.actions import start_session
from sessions_app.chat.sharing import share_value
from sessions_app.models import ChatSession, Policy, Turn
from sessions_app.ops.demo.provider import ScriptedProvider
from sessions_app.ops.demo.staff import OFFICER, TEAMS
from sessions_app.ops.demo.stories import Story, invent_values, load_stories
from sessions_app.oversight import actions
from sessions_app.oversight.alerts.actions import acknowledge
from sessions_app.oversight.selectors import review_queue
from sessions_app.pipeline import claims, ledger
from sessions_app.pipeline.screening import add_turn

LENGTH = timedelta(weeks=4)
# The officer is this far behind, so that the queue and the alerts are not empty.
BACKLOG = timedelta(days=5)
LONGEST_PAUSE = timedelta(minutes=2)
REVIEWS = [
    ("clear", "The details were needed for the case."),
    ("clear", "Checked the ledger. Nothing to follow up."),
    ("flag", "More was pasted than the question needed. Raise it with the team."),
    ("note", "Waiting to hear why these details were needed."),
]


def play_sessions(count: int, until: datetime, policies: Mapping[str, Policy]) -> Iterator[ChatSession]:
    """One after another, so that the audit trail is in order of time."""
    fake = Faker("en_US")
    fake.seed_instance(0)
    random = fake.random
    moments = [*_starts(count, until, random), until]
    for story, (start, end) in zip(_stories(count, random), pairwise(moments), strict=True):
        pause = min(LONGEST_PAUSE, (end - start) / (len(story.turns) + 2))
        with time_machine.travel(start, tick=False) as clock:
            agent = User.objects.get(username=random.choice(TEAMS[story.team]))
            session = start_session(agent, policies[random.choice(story.policies)], is_demo=True)
            values = invent_values(fake)
            length = len(story.turns) if random.random() < 0.5 else random.randint(2, len(story.turns))
            for index, (message, reply) in enumerate(story.turns[:length]):
                clock.shift(pause * random.uniform(0.3, 1))
                if story.shares and index == 1:
                    _share(session, story.shares)
                add_turn(session.id, uuid.uuid4(), message.format_map(values))
                _answer(session, reply, values)
            session.refresh_from_db()
            if until - start > BACKLOG:
                clock.shift(pause)
                _look_over(session, random)
        yield session


def _starts(count: int, until: datetime, random: Random) -> list[datetime]:
    """Mostly in office hours on weekdays, and the last one within the hour."""
    hours = [until - timedelta(hours=back) for back in range(2, LENGTH // timedelta(hours=1))]
    weights = [(1 if hour.weekday() < 5 else 0.25) * (1 if 8 <= hour.hour < 18 else 0.05) for hour in hours]
    earlier = (hour + timedelta(hours=random.random()) for hour in random.choices(hours, weights, k=count - 1))
    return [*sorted(earlier), until - timedelta(minutes=20)]


def _stories(count: int, random: Random) -> list[Story]:
    """Dealt from a deck, so that a small demo is varied too."""
    deck = [story for story in load_stories() for _ in range(story.weight)]
    dealt: list[Story] = []
    while len(dealt) < count:
        dealt += random.sample(deck, len(deck))
    return dealt[:count]


def _answer(session: ChatSession, reply: str, values: dict[str, str]) -> None:
    while claim := claims.claim_next(session.id):
        provider = ScriptedProvider()
        prompt, conversation = ledger.record_request(claim, provider)
        provider.reply = reply.format_map(values | {"name": _name_in(prompt)})
        reader = conversation.reply_reader()
        for chunk in provider.stream(prompt, threading.Event()):
            reader.feed(chunk)
        reader.close()
        claims.finish(claim, Turn.Status.DONE, reader.message, reader.findings())


def _share(session: ChatSession, kind: str) -> None:
    spans = session.turns.get(index=0).message.spans
    share_value(session.id, next(span.value_id for span in spans if span.entity_type == kind and span.value_id))


def _name_in(prompt: ProtectedPrompt) -> str:
    pieces = (piece for message in prompt.messages for piece in message.pieces())
    return next((text for text, span in pieces if span and span.entity_type == "PERSON"), "the customer")


def _look_over(session: ChatSession, random: Random) -> None:
    officer = User.objects.get(username=OFFICER)
    acknowledge(officer, session.alerts.values_list("pk", flat=True))
    if review_queue(officer).filter(pk=session.pk).exists() and random.random() < 0.8:
        actions.record_view(officer, session, continuing=False)
        verdict, note = random.choice(REVIEWS)
        if verdict == "flag" and not approvals.is_required(approvals.Kind.REVEAL):
            actions.reveal(officer, session, "Checking what the provider received.", None)
        actions.review(officer, session, verdict, note)
