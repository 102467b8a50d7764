import random

import pytest

from sessions_app.core.growing_markdown import GrowingMarkdown
from sessions_app.core.markdown import Mark, MarkedSource, render_markdown

WORDS = [
    "parcel",
    "was",
    "late",
    "**very late**",
    "`a < b`",
    "[help](https://corp.test/NAME)",
    "NAME",
    "R&D",
    "😀",
    "_so_",
]
SCRAPS = [
    "\n",
    "\n\n",
    "\r\n",
    "- ",
    "1. ",
    "2",
    "> ",
    "    ",
    "  ",
    "```",
    "#",
    "# ",
    "---",
    "===",
    "| a | b |",
    "|-|-|",
]
SCRAPS += ["*", "* * *", "`", "a few more words", "NAME", "\n", "\n\n"]


def words(dice, count):
    return " ".join(dice.choices(WORDS, k=count))


SHAPES = {
    "paragraphs": lambda dice, n: "\n\n".join(words(dice, 12) for _ in range(n)),
    "paragraph": lambda dice, n: words(dice, 12 * n),
    "unspaced": lambda dice, n: "".join(dice.choices("包裹迟到了，很抱歉。", k=90 * n)),
    "lines": lambda dice, n: "\n".join(words(dice, 12) for _ in range(n)),
    "list": lambda dice, n: "\n".join(f"- {words(dice, 12)}" for _ in range(n)),
    "loose list": lambda dice, n: "\n\n".join(f"{i + 1}. {words(dice, 12)}" for i in range(n)),
    "once loose": lambda dice, n: "- First\n\n" + "\n".join(f"- {words(dice, 12)}" for _ in range(n)),
    "nested list": lambda dice, n: "1. Steps\n" + "\n".join(f"   - {words(dice, 12)}" for _ in range(n)),
    "table": lambda dice, n: "|a|b|\n|-|-|\n" + "\n".join(f"|{words(dice, 6)}|{words(dice, 6)}|" for _ in range(n)),
    "code": lambda dice, n: "```py\n" + "\n\n".join(words(dice, 12) for _ in range(n)) + "\n```",
    "indented code": lambda dice, n: "\n".join(f"    {words(dice, 12)}" for _ in range(n)),
    "quote": lambda dice, n: "\n>\n".join(f"> {words(dice, 12)}" for _ in range(n)),
}


def marks_in(text):
    return [Mark(at, at + 4, {"class": "restored"}) for at in range(len(text)) if text.startswith("NAME", at)]


def grow(text, dice, longest_piece):
    """After each piece: the text so far, the HTML that the edits have built, and the edit."""
    growing, html, at = GrowingMarkdown(), "", 0
    while at < len(text):
        end = at + dice.randint(1, longest_piece)
        # A value is released whole.
        while "NAME" in text[max(end - 3, 0) : end + 3]:
            end += 1
        growing.add(text[at:end], marks_in(text[at:end]))
        if edit := growing.edit(at_once=end >= len(text)):
            assert html.endswith(edit.drop)
            html = edit.applied_to(html)
        at = end
        yield text[:at], html, edit
    assert growing.html == html


def whole(text):
    return render_markdown(text, marks_in(text))


def test_at_each_step_odd_markdown_is_as_if_rendered_at_once():
    for seed in range(150):
        dice = random.Random(seed)
        for so_far, html, _ in grow("".join(dice.choices(SCRAPS, k=30)), dice, 9):
            assert html == whole(so_far), seed


def test_long_blocks_of_every_kind_end_as_if_rendered_at_once():
    for seed in range(12):
        dice = random.Random(seed)
        text = "\n\n".join(shape(dice, dice.randint(1, 14)) for shape in dice.sample(list(SHAPES.values()), 4))
        *_, (_, html, _) = grow(text, dice, 120)
        assert html == whole(text), seed


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_block_is_neither_rendered_nor_sent_again_and_again(shape, monkeypatch):
    rendered, render = [], MarkedSource.render
    monkeypatch.setattr(MarkedSource, "render", lambda self, text: rendered.append(len(text)) or render(self, text))
    dice = random.Random(0)
    steps = list(grow(text := SHAPES[shape](dice, 100), dice, 200))

    assert max(rendered) < 2000
    assert sum(len(edit.drop + edit.add) for *_, edit in steps if edit) < 2 * len(whole(text))
    assert steps[-1][1] == whole(text)
