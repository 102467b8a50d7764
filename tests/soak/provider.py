"""The soak's provider. It repeats a message's first line, for about a second, and can hold one reply half written."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tests.recording_provider import OpenAIHandler, RecordingProvider
from tests.server import eventually
from tests.soak.script import TAG

CLOSING = " We are sorry about that, and will put it right today." * 3


class Received(NamedTuple):
    at: float
    tag: str | None
    body: dict


def reply_to(text):
    return f"You said: {text.splitlines()[0]}{CLOSING}"


def tag_of(messages):
    found = TAG.search(messages[-1]["content"])
    return found and found[0]


class Provider(RecordingProvider):
    def __init__(self):
        super().__init__(_Handler)
        self.reply, self.chunk_size, self.delay = lambda messages: reply_to(messages[-1]["content"]), 16, 0.05
        self.received, self.streaming = [], set()
        self._is_wanted, self._held, self._lock = None, None, threading.Lock()

    @contextmanager
    def holding_a_reply(self, is_wanted=lambda tag: True):
        """Gives the tag of the next wanted reply, which stays half written until the block ends."""
        self._is_wanted = is_wanted
        try:
            yield eventually(lambda: self._held, timeout=180).tag
        finally:
            with self._lock:
                self._is_wanted = self._held = None

    def offer(self, handler):
        with self._lock:
            if self._is_wanted and not self._held and self._is_wanted(handler.tag):
                self._held = handler

    def holds(self, handler):
        return self._held is handler


class _Handler(OpenAIHandler):
    def do_POST(self):
        # A worker was killed before it had written the whole request.
        with suppress(json.JSONDecodeError):
            super().do_POST()

    def _messages(self, body):
        self.tag = tag_of(body["messages"])
        self.provider.received.append(Received(time.monotonic(), self.tag, body))
        return body["messages"]

    def _text(self, text):
        self.provider.streaming.add(self)
        try:
            super()._text(text)
        finally:
            self.provider.streaming.discard(self)

    def _hold_if_asked(self, chunks_sent):
        if chunks_sent == 10:
            self.provider.offer(self)
            self._wait_until(lambda: not self.provider.holds(self))
