"""Signed-in agents on real websockets, for the load benchmark."""

import asyncio
import json
import random
import time
import uuid
from itertools import count
from pathlib import Path

from faker import Faker
from websockets.asyncio.client import connect

from tests.chat_socket import FINISHED
from tests.server import camp

# Signing in hashes a password, which for 200 agents would take longer than the benchmark.
SIGN_IN = """
import json, uuid
from django.test import Client
from django.contrib.auth.models import Group, User
try:
    from sessions_app.chat.actions import start_session
except ImportError:  # The first release.
    from sessions_app.actions.sessions import start_session
from sessions_app.models import Policy
seats = []
for _ in range({agents}):
    user, client = User.objects.create(username=uuid.uuid4().hex), Client()
    user.groups.add(Group.objects.get(name="Support"))
    client.force_login(user)
    seats.append([client.cookies["sessionid"].value, str(start_session(user, Policy.objects.first()).id)])
print(json.dumps(seats))
"""
# Through the pipeline but not the socket, whose limit of 60 messages a minute would make it slow.
LENGTHEN = """
import uuid
from itertools import islice
from sessions_app.core import queues
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn
from tests.benchmarks.agents import fake, messages
fake.seed_instance(1)
queues.queue_answer, session_id = lambda _: None, uuid.UUID("{session_id}")
for text in islice(messages(), {turns}):
    add_turn(session_id, uuid.uuid4(), text)
    answer_waiting_turns(session_id)
"""
COUNT_QUERIES = """
from itertools import islice
from sessions_app.models import ChatSession, Key
from tests.benchmarks.agents import messages
from tests.counted_chat import converse
for purpose in Key.Purpose:
    Key.cipher(purpose)
counted = converse(ChatSession.objects.get(pk="{session_id}"), islice(messages(), 15))
print([len(statements) for statements, _ in counted])
"""
FOLLOW_UPS = [
    "{first} says that the parcel was left outside in the rain. What can we offer?",
    "Please make that shorter, and a little warmer.",
    "Can we also waive the delivery fee for {first} this time?",
    "Draft a note for the warehouse about the packaging.",
]

Faker.seed(0)
fake = Faker()


def messages():
    """A new customer every fifth message."""
    for number in count():
        if number % 5 == 0:
            first = fake.first_name()
            yield f"{first} {fake.last_name()} of {fake.city()} wants a refund. The address is {fake.email()}."
        else:
            yield FOLLOW_UPS[number % 5 - 1].format(first=first)


def in_shell(server, script):
    beside = {"command": server.command, "cwd": Path(server.command[1]).parent}
    result = camp(server.data_dir, "shell", "-v0", "-c", script, **beside, **server.settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def seat_agents(server, how_many):
    return [Agent(server.url, *seat) for seat in json.loads(in_shell(server, SIGN_IN.format(agents=how_many)))]


class Agent:
    def __init__(self, url, cookie, session_id):
        self.url, self.cookie, self.session_id = url, cookie, session_id
        self.texts, self.errors, self.revision = messages(), 0, 0

    def connect(self):
        address = f"{self.url.replace('http', 'ws')}/ws/chat/{self.session_id}/"
        return connect(
            address,
            origin=self.url,
            additional_headers={"Cookie": f"sessionid={self.cookie}"},
            proxy=None,
            max_size=None,
        )

    async def ask(self, socket, text):
        """Seconds to the first word of the reply. Returns once the reply has ended."""
        client_id, first_word = str(uuid.uuid4()), None
        began = time.perf_counter()
        await socket.send(json.dumps({"type": "send", "id": client_id, "text": text}))
        while True:
            frame = json.loads(await asyncio.wait_for(socket.recv(), 120))
            self.revision = frame.get("revision", self.revision)
            turn = next((turn for turn in frame.get("turns", []) if turn["id"] == client_id), {})
            if first_word is None and (frame["type"] == "reply" or turn.get("reply_text")):
                first_word = time.perf_counter() - began
            if frame["type"] in ("refused", "error") or turn.get("status") in FINISHED:
                self.errors += turn.get("status") != "done"
                return first_word or float("inf")

    async def chat(self, turns, every, *, scattered=False):
        async with self.connect() as socket:
            await socket.send(json.dumps({"type": "sync", "after": self.revision, "edits": True}))
            self.revision = json.loads(await socket.recv())["revision"]
            await asyncio.sleep(random.uniform(0, every) if scattered else 0)
            delays = []
            for turn in range(turns):
                due = time.perf_counter() + every
                delays.append(await self.ask(socket, next(self.texts)))
                await asyncio.sleep(max(0, due - time.perf_counter()) if turn + 1 < turns else 0)
            return delays
