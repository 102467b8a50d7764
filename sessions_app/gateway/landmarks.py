"""The keyed hashes of a call, by which its conversation is known again. They differ from key to key."""

import hmac
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

from sessions_app.models import Key, Landmark

Kind = Landmark.Kind
ChatMessage = dict[str, Any]

TELLING_REPLY = 200
_NUMERALS = re.compile(r"\d|\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b", re.IGNORECASE)


class Hasher:
    """A hash of a text with a card's security code would give the code away. Such a call is hashed `blurred`."""

    def __init__(self, key_id: int, policy_id: int, *, blurred: bool = False) -> None:
        self._scope, self._blurred = f"gateway {key_id} {policy_id} {blurred}", blurred
        self._secret = Key.secret(Key.Purpose.PERSON_INDEX)

    def digest(self, *content: str) -> str:
        return hmac.digest(self._secret, json.dumps([self._scope, *content]).encode(), "sha256").hex()[:32]

    def message(self, message: ChatMessage) -> str:
        content = message["content"] or ""
        texts = [content] if isinstance(content, str) else [part["text"] for part in content]
        functions = [call["function"] for call in message.get("tool_calls", ())]
        said = "".join(map(_canonical, [*texts, *(each[name] for each in functions for name in ("name", "arguments"))]))
        return self.digest(message["role"], "".join((_NUMERALS.sub("", said) if self._blurred else said).split()))

    def exchange(self, asked: str, reply: str) -> str:
        return self.digest(Kind.EXCHANGE, asked, reply)


class Trail:
    """One call's landmarks. System messages are kept apart, since many callers change them from call to call."""

    def __init__(self, hasher: Hasher, messages: Sequence[ChatMessage]) -> None:
        dialogue = [message for message in messages if message["role"] != "system"]
        said = [hasher.digest(), *map(hasher.message, dialogue)]
        so_far = list(accumulate(said, hasher.digest))
        replies = [place for place, message in enumerate(dialogue) if message["role"] == "assistant"]
        self.instructions = hasher.digest(
            Kind.INSTRUCTIONS, *(hasher.message(each) for each in messages if each["role"] == "system")
        )
        self.last, self.asked = said[-1], so_far[-1]
        # For each reply, oldest first: what finds it as it was, if it was edited, and if its question was.
        self.steps = [
            (hasher.exchange(said[at], said[at + 1]), so_far[at] if at else "", said[at + 1]) for at in replies
        ]


def _canonical(text: str) -> str:
    """A caller that parses JSON sends it back in its own spelling."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)
    return text
