"""Desk questions, each with the values that must stay hidden and the facts that its answer needs."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from engine.detection.labelled import read_lines
from engine.evaluation.balance import Balance
from engine.masker import CAMPMasker
from engine.policies.policy import Policy
from engine.values.messages import Form, Message, Role

_SHAPE = '{"turns": ["text"], "hide": ["value"], "keep": ["fact"]}'
_EITHER_SHAPE = f'{_SHAPE}, or {{"turns": [{{"text", "spans"}}]}}'


class Fact(NamedTuple):
    text: str
    # What serves the answer as well, if a placeholder carries it: "age 17" for a date of birth.
    hint: str = ""

    def is_in(self, message: Message) -> bool:
        as_typed, hints = "", []
        for piece, span in message.pieces():
            if span is None or span.form is Form.REAL:
                as_typed += piece
            else:
                # A stand-in can spell a fact by chance, as [AGE_1] does "1".
                as_typed += "\0"
                hints.append(piece.removesuffix("]").partition(", ")[2])
        return self.text in as_typed or bool(self.hint and self.hint in hints)


@dataclass(frozen=True)
class Question:
    name: str
    # The name of the policy that it was written for, or empty.
    policy: str
    turns: list[str]
    hide: list[str]
    keep: list[Fact]


def load_questions() -> list[Question]:
    """The shipped ones. Their dates of birth follow today's date, so that the ages stay true."""
    born = {age: datetime.now(UTC).date() - timedelta(days=(age + 0.4) * 365.25) for age in range(100)}
    text = Path(__file__).with_name("questions.toml").read_text(encoding="utf-8")
    trades = tomllib.loads(text.format(born=born))
    return [_question(line | {"policy": trade}) for trade, lines in trades.items() for line in lines]


def holds_questions(path: Path) -> bool:
    """Whether its turns are plain texts, where a span-labelled file has objects."""
    turns = (turn for turns in read_lines(path, lambda line: list(line["turns"]), _EITHER_SHAPE) for turn in turns)
    return isinstance(next(turns), str)


def read_questions(path: Path) -> list[Question]:
    questions = enumerate(read_lines(path, _question, _SHAPE), 1)
    return [replace(question, name=question.name or f"Conversation {number}") for number, question in questions]


def weigh(questions: Iterable[Question], policy: Policy) -> Balance:
    return _weigh(questions, lambda turns: _requests(turns, policy))


def weigh_per_message(questions: Iterable[Question], mask: Callable[[str], str]) -> Balance:
    return _weigh(questions, lambda turns: [[Message(Role.USER, mask(text)) for text in turns]])


def _weigh(questions: Iterable[Question], send: Callable[[list[str]], list[Sequence[Message]]]) -> Balance:
    balance = Balance()
    for question in questions:
        requests = send(question.turns)
        everything = "\n".join(message.text for request in requests for message in request).casefold()
        sent = [value for value in question.hide if value.casefold() in everything]
        lost = [fact for fact in question.keep if not any(map(fact.is_in, requests[-1]))]
        balance.add([value not in sent for value in question.hide], [fact not in lost for fact in question.keep])
        balance.mistakes += [f"{question.name}: sent {value!r}" for value in sent]
        balance.mistakes += [f"{question.name}: lost {fact.text!r}" for fact in lost]
    return balance


def _requests(turns: list[str], policy: Policy) -> list[Sequence[Message]]:
    """One for each turn: the history so far, without the system prompt."""
    masker, history = CAMPMasker(policy=policy), []
    requests: list[Sequence[Message]] = []
    for index, text in enumerate(turns):
        history.append(masker.process_turn(text, index).message)
        history = list(map(masker.conversation.redact, history))
        requests.append(masker.conversation.protect(history).messages[1:])
    return requests


def _question(line: Any) -> Question:
    turns, hide, keep = (line.get(key, []) for key in ("turns", "hide", "keep"))
    if not all(isinstance(each, list) for each in (turns, hide, keep)):
        raise TypeError
    facts = [Fact(each) if isinstance(each, str) else Fact(each["fact"], each.get("hint", "")) for each in keep]
    typed = "\n".join(turns)
    if not hide and not facts:
        raise ValueError('it lists nothing under "hide" or "keep".')
    # A mistyped value would count as hidden under any policy, and a mistyped fact as lost.
    for number, value in enumerate(hide, 1):
        if not value.strip() or value.casefold() not in typed.casefold():
            raise ValueError(f'entry {number} of "hide" is in none of its turns.')
    for number, fact in enumerate(facts, 1):
        if not fact.text.strip() or fact.text not in typed:
            raise ValueError(f'entry {number} of "keep" is in none of its turns. Letter case counts.')
    return Question(str(line.get("name") or ""), (line.get("policy") or "").strip(), turns, hide, facts)
