"""Checks for pasted text. «…» marks what must be hidden, and ⟦…⟧ what must be blocked. The rest must be sent."""

import re

from engine import CAMPMasker

_MARKED = re.compile("«.*?»|⟦.*?⟧", re.DOTALL)


def unmarked(example):
    return re.sub("[«»⟦⟧]", "", example)


def assert_sent_as_marked(example):
    sent = CAMPMasker(threshold=0).process_turn(unmarked(example), 0).sent_to_llm
    kept, values = _MARKED.split(example), _MARKED.findall(example)
    holes = [r"\[BLOCKED\]" if value[0] == "⟦" else r"(?!\[BLOCKED).+" for value in values]
    expected = "".join(re.escape(text) + hole for text, hole in zip(kept, [*holes, ""], strict=True))
    assert re.fullmatch(expected, sent, re.DOTALL), sent
    assert [value for value in values if value[1:-1] in sent] == []


def assert_streamed_as_marked(example, chat):
    """As a reply, in chunks of any size, it is shown with just its blocked values redacted."""
    text = unmarked(example)
    for size in (1, 7):
        shown = chat.restore(*(text[at : at + size] for at in range(0, len(text), size)))
        assert shown == unmarked(re.sub("⟦.*?⟧", "[BLOCKED]", example, flags=re.DOTALL)), shown
