"""The chat's answers for a page that asks for them `packed`, so that reading a long text does not hold it up."""

from typing import Any

from sessions_app.core.parts import packed
from sessions_app.core.sockets import Frame

# A frame ends with the turn that brings it to this many parts.
PARTS_A_FRAME = 5_000


def state_frames(state: Frame) -> list[Frame]:
    """The `state` frame comes last, so a page that loses its connection midway asks for all of it again."""
    runs: list[list[Frame]] = [[]]
    size = 0
    for turn in state["turns"]:
        if size >= PARTS_A_FRAME:
            runs.append([])
            size = 0
        runs[-1].append(_turn(turn))
        size += len(turn["parts"])
    return [*({"type": "turns", "turns": run} for run in runs[:-1]), state | {"turns": runs[-1]}]


def preview(answer: dict[str, Any]) -> dict[str, Any]:
    return _with_packed(answer, "parts", "sent", "passages")


def request(sent: dict[str, Any]) -> dict[str, Any]:
    return sent | {"messages": [_with_packed(message, "parts") for message in sent["messages"]]}


def _turn(turn: Frame) -> Frame:
    notice = turn["protection_started"]
    return _with_packed(turn, "parts") | {"protection_started": notice and _with_packed(notice, "already_sent")}


def _with_packed(holder: dict[str, Any], *names: str) -> dict[str, Any]:
    return holder | {name: packed(holder[name]) for name in names if holder[name] is not None}
