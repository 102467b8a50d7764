"""The paper's experiment: what a provider sees of one conversation, under CAMP and under per-message masking."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.conversation import Conversation
from engine.detection.lexicon import is_ordinary_word
from engine.masker import CAMPMasker
from engine.masking.pairs import Kind
from engine.values.messages import Message

THRESHOLDS = (0.0, 1.5, 2.0, 2.5)

_MARKED = re.compile(r"\{(\w+):([^}]+)\}")
_WORD = re.compile(r"[^\W\d_]{4,}")
_PLACEHOLDER = re.compile(r"[A-Z]{3,}(?:\\?_[A-Z]+)*\\?_\d+")


class Secret(NamedTuple):
    type: str
    value: str

    def is_in(self, text: str) -> bool:
        """Any part of a name gives it away."""
        parts = self.value.split() if self.type == "PERSON" else [self.value]
        return any(re.search(rf"(?<![\w-]){re.escape(part)}(?![\w-])", text, re.IGNORECASE) for part in parts)


@dataclass(frozen=True)
class Scenario:
    name: str
    messages: list[str]
    secrets: list[Secret]


@dataclass(frozen=True)
class Exposure:
    # Counted from 1.
    trigger_turn: int | None
    in_last_request: list[Secret]
    in_any_request: list[Secret]


def load_scenarios() -> list[Scenario]:
    scenarios = []
    for name, marked in tomllib.loads(Path(__file__).with_name("scenarios.toml").read_text(encoding="utf-8")).items():
        found = [Secret(*match) for line in marked for match in _MARKED.findall(line)]
        whole = [one for one in found if not any(one.value in other.value.split() and one != other for other in found)]
        scenarios.append(Scenario(name, [_MARKED.sub(r"\2", line) for line in marked], whole))
    return scenarios


def under_camp(scenario: Scenario, threshold: float) -> Exposure:
    masker = CAMPMasker(threshold)
    history: list[str] = []
    requests, trigger_turn = [], None
    for index, text in enumerate(scenario.messages):
        result = masker.process_turn(text, index)
        history = result.rewritten_history or [*history, result.sent_to_llm]
        requests.append("\n".join(history))
        trigger_turn = trigger_turn or (index + 1 if result.triggered else None)
    return _exposure(scenario, requests, trigger_turn)


def per_message(scenario: Scenario, mask: Callable[[str], str]) -> Exposure:
    return _exposure(scenario, ["\n".join(map(mask, scenario.messages))], None)


def count_unrestored(conversation: Conversation, replies: Iterable[Message]) -> int:
    """Stand-in words and placeholders left in restored replies. It searches more loosely than restoring does."""
    aliases = [alias for alias in conversation.state.vault.aliases if alias.kind != Kind.PLACEHOLDER]
    invented = {word.lower() for alias in aliases for word in _WORD.findall(alias.stand_in)}
    invented -= {word.lower() for alias in aliases for word in _WORD.findall(alias.real)}
    marks = {word for word in invented if not is_ordinary_word(word)}
    marks |= {alias.stand_in for alias in aliases if len(alias.stand_in) > 6 and not _WORD.search(alias.stand_in)}
    leftover = re.compile("|".join([_PLACEHOLDER.pattern, *(f"(?i:{re.escape(mark)})" for mark in marks)]))
    return sum(len(leftover.findall(reply.text)) for reply in replies)


def _exposure(scenario: Scenario, requests: Sequence[str], trigger_turn: int | None) -> Exposure:
    last = [secret for secret in scenario.secrets if secret.is_in(requests[-1])]
    return Exposure(trigger_turn, last, [secret for secret in scenario.secrets if any(map(secret.is_in, requests))])
