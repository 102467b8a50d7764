"""A plain search for a session's real values. It ignores spans and context, where the masker could go wrong."""

import re
import unicodedata
from collections.abc import Iterable

from engine import Conversation, Kind, Message, Role
from engine.text import is_ordinary_word

# Anything shorter, such as an age or an initial, is in most texts by chance.
SHORTEST = 3
SHORTEST_DISTINCTIVE_NUMBER = 7
_WORD = re.compile(r"[^\W_]+")


def shows_a_value(conversation: Conversation, texts: Iterable[str]) -> bool:
    text = "\n".join(texts)
    if conversation.redact(Message(Role.USER, text)).text != text:
        return True
    text = _without_accents(text)
    for term in conversation.policy.never_hidden:
        text = re.sub(_whole(re.escape(_without_accents(term))), " ", text, flags=re.IGNORECASE)
    return any(_holds(text, _without_accents(value)) for value in _real_values(conversation))


def _real_values(conversation: Conversation) -> set[str]:
    """Each value, and each part that has a stand-in of its own, such as a surname."""
    state = conversation.state
    parts = {
        alias.real for alias in state.vault.aliases if alias.kind != Kind.RESTORE_ONLY and alias.real != alias.stand_in
    }
    return parts | {value.value for value in state.registry.values.values()}


def _holds(text: str, value: str) -> bool:
    words = _WORD.findall(value)
    joined = "".join(words)
    if len(joined) < SHORTEST:
        return False
    if joined.isdigit() and len(joined) >= SHORTEST_DISTINCTIVE_NUMBER:
        pattern = r"[ ().-]{0,2}".join(joined)
    elif joined.isdigit() or (len(words) == 1 and is_ordinary_word(joined.lower())):
        # Only as written: "Will" is the customer, and "will" is not.
        pattern = re.escape(value)
    else:
        pattern = "(?i:" + r"[\W_]{0,3}".join(words) + ")"
    return re.search(_whole(pattern), text) is not None


def _whole(pattern: str) -> str:
    return rf"(?<![^\W_]){pattern}(?![^\W_])"


def _without_accents(text: str) -> str:
    return "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))
