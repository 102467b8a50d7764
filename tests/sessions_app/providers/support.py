import threading

import pytest
from engine.policy import Policy

from engine.conversation import Conversation
from engine.values.messages import Message, Role
from sessions_app.providers import ProviderError


def prompt(text="Hello there"):
    return Conversation(Policy()).protect([Message(Role.USER, text)])


def ask(provider, text="Hello there"):
    return "".join(provider.stream(prompt(text), threading.Event()))


def failure(provider, text="Hello there"):
    """The error that a reply ends in, and the text that came before it."""
    pieces = []
    with pytest.raises(ProviderError) as raised:
        pieces.extend(provider.stream(prompt(text), threading.Event()))
    return raised.value, "".join(pieces)
