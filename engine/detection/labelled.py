"""Labelled conversations, as JSON Lines. Evaluation and training read the same files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

# Text that is neither required to be hidden nor counted as wrongly masked.
UNKNOWN = "OTHER"

Parsed = TypeVar("Parsed")


class Label(NamedTuple):
    start: int
    end: int
    type: str


class LabelledTurn(NamedTuple):
    text: str
    labels: list[Label]


def read_conversations(path: Path) -> list[list[LabelledTurn]]:
    shape = '{"turns": [{"text", "spans": [{"start", "end", "type"}]}]}'
    return read_lines(path, lambda line: [_turn(turn) for turn in line["turns"]], shape)


def read_lines(path: Path, parse: Callable[[Any], Parsed], shape: str) -> list[Parsed]:
    """A ValueError names the line and what is wrong with it."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    conversations = []
    for number, line in enumerate(lines, 1):
        try:
            conversations += [parse(json.loads(line))] if line.strip() else []
        except json.JSONDecodeError:
            raise ValueError(f"{path}, line {number}: not JSON. Put one whole conversation on each line.") from None
        except (KeyError, TypeError, AttributeError):
            raise ValueError(f"{path}, line {number}: expected {shape}.") from None
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    if not any(conversations):
        raise ValueError(f"{path} holds no conversations.")
    return conversations


def _turn(turn: Any) -> LabelledTurn:
    text = turn["text"]
    labels = [Label(span["start"], span["end"], span["type"].strip().upper()) for span in turn.get("spans") or ()]
    if not isinstance(text, str):
        raise TypeError
    for start, end, _ in labels:
        if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
            raise ValueError(f"the span from {start!r} to {end!r} is not within its text of {len(text)} characters.")
    return LabelledTurn(text, sorted(labels, key=lambda label: label.start))
