import re

import pytest
from engine.policy import Policy

from engine.conversation import Conversation
from engine.detection import Pattern
from engine.masking.state import SessionState
from engine.values.messages import Message, Role


class Chat:
    """A conversation and its history. `values` are found by patterns, so that a test turns on masking alone."""

    def __init__(self, values=None, secret=None, **settings):
        patterns = tuple(Pattern(kind, _exactly(value), 1.0) for value, kind in (values or {}).items())
        # Only those patterns and the blocked types are this sure.
        settings = {"threshold": 0, "min_confidence": 1.0, "patterns": patterns, **settings}
        self.conversation = Conversation(Policy(**settings), SessionState(secret or "seed"))
        self.history = []

    def say(self, text):
        self.last = self.conversation.screen(text, len(self.history), [message.text for message in self.history[-2:]])
        self.history.append(self.last.message)
        return self.conversation.protect([self.last.message]).messages[-1].text

    def hear(self, reply):
        reader = self.conversation.reply_reader()
        shown = reader.feed(reply) + reader.close()
        self.history.append(reader.message)
        return shown

    def restore(self, *chunks):
        reader = self.conversation.reply_reader()
        return "".join(map(reader.feed, chunks)) + reader.close()

    def mask(self, text):
        """An assistant's text as the model would get it back, which no detector has read."""
        return self.conversation.protect([Message(Role.ASSISTANT, text)]).messages[-1].text

    def sent(self):
        return "\n".join(message.text for message in self.conversation.protect(self.history).messages[1:])


def _exactly(value):
    return re.sub(r"[^\w\s]", lambda mark: "\\" + mark[0] if mark[0].isascii() else mark[0], value)


@pytest.fixture(scope="session")
def chat_with():
    """Start a chat that has been told these values, given as {value: type}."""

    def start(values=None, *, told=True, **settings):
        chat = Chat(values, **settings)
        chat.stand_ins = {value: chat.say(value) for value in values or () if told}
        return chat

    return start
