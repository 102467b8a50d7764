"""A chat page that recovers as static/chat does, and the promise that must hold after any fault."""

import json
import time
import uuid
from contextlib import suppress

from websockets.exceptions import WebSocketException

from tests.chat_socket import FINISHED, ChatSocket

RESUME_SECONDS = 30
# A real page waits 10 s, so this one makes more duplicates.
RESEND_SECONDS = 2
SSN = "512-34-7891"


class Page:
    def __init__(self, visitor):
        self.visitor, self.chat = visitor, ChatSocket(visitor)
        self.session_id, self.typed = self.chat.session_id, {}

    def type(self, words):
        """Each message holds a blocked value, by which an unscreened one would show."""
        client_id = str(uuid.uuid4())
        self.typed[client_id] = f"{words}, and my SSN is {SSN}"
        with suppress(WebSocketException):
            self.chat.submit(self.typed[client_id], client_id)
        return client_id

    def settle(self, deadline=None):
        """Resend and reconnect until every message is finished. Returns the last turn."""
        deadline = deadline or time.monotonic() + RESUME_SECONDS
        while unfinished := [key for key in self.typed if self.chat.turns.get(key, {}).get("status") not in FINISHED]:
            assert time.monotonic() < deadline, f"still unfinished: {self.chat.turns.get(unfinished[0])}"
            try:
                self._listen(unfinished[0])
            except (WebSocketException, OSError):
                time.sleep(0.2)
                with suppress(WebSocketException, OSError):
                    self.chat = ChatSocket(self.visitor, self.session_id)
        return self.chat.turns[list(self.typed)[-1]]

    def _listen(self, client_id):
        try:
            frame = json.loads(self.chat.socket.recv(timeout=RESEND_SECONDS))
        except TimeoutError:
            self.chat.send(type="sync", after=0)
            if client_id not in self.chat.turns:
                self.chat.submit(self.typed[client_id], client_id)
        else:
            self.chat.turns |= {turn["id"]: turn for turn in frame.get("turns", [])}

    def say(self, words):
        self.type(words)
        return self.settle()

    def stored_turns(self):
        with ChatSocket(self.visitor, self.session_id) as fresh:
            return list(fresh.turns.values())

    def ledger(self, index):
        requests = self.visitor.get(f"/chat/{self.session_id}/turns/{index}/sent/").json()["requests"]
        return [[(message["role"], text_of(message)) for message in request["messages"]] for request in requests]


def text_of(message):
    return "".join(part["text"] for part in message["parts"])


def assert_nothing_lost(provider, *pages):
    unclaimed = [[(message["role"], message["content"]) for message in body["messages"]] for body in provider.requests]
    assert SSN not in str(unclaimed)
    for page in pages:
        turns = page.stored_turns()
        expected = [(key, text.replace(SSN, "[BLOCKED]")) for key, text in page.typed.items()]
        assert [(turn["id"], text_of(turn)) for turn in turns] == expected
        assert [turn["index"] for turn in turns] == list(range(len(turns)))
        for turn in turns:
            if turn["status"] == "done":
                assert turn["reply_text"] == f"You said: {text_of(turn)}"
            else:
                assert (turn["status"], turn["can_retry"], bool(turn["error"])) == ("failed", True, True)
            for request in page.ledger(turn["index"]):
                with suppress(ValueError):
                    unclaimed.remove(request)
    assert unclaimed == [], "requests that are not in the ledger"
