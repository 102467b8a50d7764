"""How much of what is labelled a policy hides, and how much else."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.detection import load_detector
from engine.detection.labelled import UNKNOWN, Label, LabelledTurn
from engine.evaluation.balance import Balance
from engine.masker import CAMPMasker, TurnResult
from engine.policies.policy import Policy
from engine.values.entities import SPECIAL_CATEGORIES, Entity, subject_of

_WORD = re.compile(r"[^\W_]+")
# People draw these with the words around them ("42 years old"), so hiding any of their words counts.
_LOOSELY_DRAWN = {"AGE", "ETHNICITY", "MEDICAL", "ORGANIZATION", "SALARY", *SPECIAL_CATEGORIES}
_GIVES_NOTHING_AWAY = re.compile(r"m(?:rs?|s|iss|d)|[djs]r|the|of|and|i[ns]|at|to|s", re.IGNORECASE)


@dataclass
class Accuracy:
    labelled: Counter[str] = field(default_factory=Counter)
    hidden: Counter[str] = field(default_factory=Counter)
    # Detected, but sent because the session had not been triggered yet.
    sent_early: Counter[str] = field(default_factory=Counter)
    # Detected, and sent because the policy keeps such values.
    kept: Counter[str] = field(default_factory=Counter)
    other_words: int = 0
    other_words_masked: int = 0
    messages: int = 0
    messages_overmasked: int = 0
    seconds: float = 0.0
    # They quote the file.
    mistakes: list[str] = field(default_factory=list, repr=False)


def measure(policy: Policy, conversations: Iterable[Sequence[LabelledTurn]]) -> Accuracy:
    load_detector()
    from_the_start, result = replace(policy, threshold=0), Accuracy()
    for number, conversation in enumerate(conversations, 1):
        protecting, as_set = CAMPMasker(policy=from_the_start), CAMPMasker(policy=policy)
        for index, turn in enumerate(conversation):
            began = time.process_time()
            screened = protecting.process_turn(turn.text, index)
            result.seconds += time.process_time() - began
            sent = as_set.process_turn(turn.text, index).sent_to_llm if policy.threshold else screened.sent_to_llm
            place = f"Conversation {number}, turn {index + 1}"
            masked = _masked(policy, screened)
            _count_values(result, turn, masked, screened, sent, place)
            _count_other_words(result, turn, masked, place)
    return result


def weigh_spans(policy: Policy, conversations: Iterable[Sequence[LabelledTurn]]) -> Balance:
    """Each message as the policy first sends it. Spans name no facts, so every word outside them counts as one."""
    balance = Balance()
    for conversation in conversations:
        masker = CAMPMasker(policy=policy)
        hidden, kept = [], []
        for index, turn in enumerate(conversation):
            screened = masker.process_turn(turn.text, index)
            masked = _masked(policy, screened)
            labels = (label for label in turn.labels if label.type != UNKNOWN)
            hidden += [_is_hidden(turn.text, label, masked, screened.sent_to_llm) for label in labels]
            kept += [masked.isdisjoint(range(*word.span())) for word in _other_words(turn)]
        balance.add(hidden, kept)
    return balance


def _masked(policy: Policy, screened: TurnResult) -> set[int]:
    subjects = ((entity, subject_of(entity.entity_type, entity.grain)) for entity in screened.entities)
    return _offsets(entity for entity, subject in subjects if policy.hides(subject, triggered=screened.triggered))


def _offsets(stretches: Iterable[Entity | Label]) -> set[int]:
    return {offset for stretch in stretches for offset in range(stretch.start, stretch.end)}


def _count_values(
    result: Accuracy, turn: LabelledTurn, masked: set[int], protected: TurnResult, sent: str, place: str
) -> None:
    found = _offsets(protected.entities)
    for label in turn.labels:
        if label.type == UNKNOWN:
            continue
        value = turn.text[label.start : label.end]
        result.labelled[label.type] += 1
        if _is_hidden(turn.text, label, masked, protected.sent_to_llm):
            result.hidden[label.type] += 1
            is_early = sent != protected.sent_to_llm and sent.count(value) >= turn.text.count(value)
            result.sent_early[label.type] += is_early
        elif _is_covered(turn.text, label, found) and not _is_covered(turn.text, label, masked):
            result.kept[label.type] += 1
        else:
            result.mistakes.append(f"{place}: missed {label.type} {value!r}")


def _is_hidden(text: str, label: Label, masked: set[int], sent: str) -> bool:
    value = text[label.start : label.end]
    # A short value may be in a stand-in by chance.
    return _is_covered(text, label, masked) and (len(value) <= 4 or sent.count(value) < text.count(value))


def _is_covered(text: str, label: Label, masked: set[int]) -> bool:
    words = (
        word for word in _WORD.finditer(text, label.start, label.end) if not _GIVES_NOTHING_AWAY.fullmatch(word[0])
    )
    covered = [masked.issuperset(range(word.start(), word.end())) for word in words]
    return any(covered) if label.type in _LOOSELY_DRAWN else all(covered)


def _other_words(turn: LabelledTurn) -> list[re.Match[str]]:
    inside = _offsets(turn.labels)
    return [word for word in _WORD.finditer(turn.text) if word.start() not in inside]


def _count_other_words(result: Accuracy, turn: LabelledTurn, masked: set[int], place: str) -> None:
    others = _other_words(turn)
    wrong = [word[0] for word in others if masked.intersection(range(word.start(), word.end()))]
    result.other_words += len(others)
    result.other_words_masked += len(wrong)
    result.messages += 1
    if wrong:
        result.messages_overmasked += 1
        result.mistakes.append(f"{place}: also masked {' '.join(wrong)!r}")
