"""How much of what is labelled a policy hides, and how much else."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.detection import load_detector
from engine.detection.labelled import UNKNOWN, Label, LabelledTurn
from engine.masker import CAMPMasker
from engine.policies.policy import Policy
from engine.values.entities import Treatment

_WORD = re.compile(r"[^\W_]+")
# People draw these with the words around them ("42 years old"), so hiding any of their words counts.
_LOOSELY_DRAWN = {"AGE", "ETHNICITY", "MEDICAL", "ORGANIZATION", "SALARY"}
_GIVES_NOTHING_AWAY = re.compile(r"m(?:rs?|s|iss|d)|[djs]r|the|of|and|i[ns]|at|to|s", re.IGNORECASE)


@dataclass
class Accuracy:
    labelled: Counter[str] = field(default_factory=Counter)
    hidden: Counter[str] = field(default_factory=Counter)
    # Detected, but sent because the session had not been triggered yet.
    sent_early: Counter[str] = field(default_factory=Counter)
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
            masked = {
                offset
                for entity in screened.entities
                if policy.treatment(entity.entity_type) is not Treatment.KEEP
                for offset in range(entity.start, entity.end)
            }
            sent = as_set.process_turn(turn.text, index).sent_to_llm if policy.threshold else screened.sent_to_llm
            place = f"Conversation {number}, turn {index + 1}"
            _count_values(result, turn, masked, screened.sent_to_llm, sent, place)
            _count_other_words(result, turn, masked, place)
    return result


def _count_values(result: Accuracy, turn: LabelledTurn, masked: set[int], hidden: str, sent: str, place: str) -> None:
    for label in turn.labels:
        if label.type == UNKNOWN:
            continue
        value = turn.text[label.start : label.end]
        times = turn.text.count(value)
        result.labelled[label.type] += 1
        # A short value may be in a stand-in by chance.
        if _is_covered(turn.text, label, masked) and (len(value) <= 4 or hidden.count(value) < times):
            result.hidden[label.type] += 1
            result.sent_early[label.type] += sent != hidden and sent.count(value) >= times
        else:
            result.mistakes.append(f"{place}: missed {label.type} {value!r}")


def _is_covered(text: str, label: Label, masked: set[int]) -> bool:
    words = (
        word for word in _WORD.finditer(text, label.start, label.end) if not _GIVES_NOTHING_AWAY.fullmatch(word[0])
    )
    covered = [masked.issuperset(range(word.start(), word.end())) for word in words]
    return any(covered) if label.type in _LOOSELY_DRAWN else all(covered)


def _count_other_words(result: Accuracy, turn: LabelledTurn, masked: set[int], place: str) -> None:
    inside = {offset for label in turn.labels for offset in range(label.start, label.end)}
    others = [word for word in _WORD.finditer(turn.text) if word.start() not in inside]
    wrong = [word[0] for word in others if masked.intersection(range(word.start(), word.end()))]
    result.other_words += len(others)
    result.other_words_masked += len(wrong)
    result.messages += 1
    if wrong:
        result.messages_overmasked += 1
        result.mistakes.append(f"{place}: also masked {' '.join(wrong)!r}")
