"""A model's reply as HTML that can run nothing and fetch nothing."""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token


class Mark(NamedTuple):
    """A stretch of the text to show letter for letter, in a <mark> with these attributes."""

    start: int
    end: int
    attributes: Mapping[str, str]


class MarkedSource:
    """Each mark goes through Markdown as one unguessable word, so it can neither make nor break any markup."""

    def __init__(self) -> None:
        self._marks: list[Mark] = []
        self._texts: list[str] = []
        self._stem = secrets.token_hex(12)
        # The stem is compared, and kept out of the pattern, which would otherwise be compiled for each reply.
        self._word = re.compile(r"m([0-9a-f]{24})n(\d+)x")

    def add(self, text: str, marks: Sequence[Mark]) -> str:
        """The text as Markdown is to read it."""
        pieces, position = [], 0
        for mark in marks:
            pieces += [text[position : mark.start], f"m{self._stem}n{len(self._marks)}x"]
            self._marks.append(mark)
            self._texts.append(text[mark.start : mark.end])
            position = mark.end
        return "".join([*pieces, text[position:]])

    def render(self, source: str) -> tuple[list[Token], str]:
        tokens = _markdown.parse(source)
        return tokens, self.html_of(tokens)

    def html_of(self, tokens: Sequence[Token]) -> str:
        html = str(_markdown.renderer.render(tokens, _markdown.options, {"marks": self}))
        return self._fill(html) if self._stem in html else html

    def plain(self, source: str) -> str:
        return self._swap(source, lambda _, text: text)

    def empty_marks(self, source: str) -> str:
        found = (self._marks[int(number)] for stem, number in self._word.findall(source) if stem == self._stem)
        return "".join(_element(mark, "") for mark in found)

    def _fill(self, html: str) -> str:
        # Text is escaped by now, so every angle bracket belongs to a tag.
        pieces = re.split(r"(<[^>]*>)", html)
        pieces[::2] = [self._swap(text, _element) for text in pieces[::2]]
        pieces[1::2] = [self._swap(tag, lambda _, text: escape(text)) for tag in pieces[1::2]]
        return "".join(pieces)

    def _swap(self, source: str, show: Callable[[Mark, str], str]) -> str:
        def shown(word: re.Match[str]) -> str:
            return show(self._marks[int(word[2])], self._texts[int(word[2])]) if word[1] == self._stem else word[0]

        return self._word.sub(shown, source)


def _element(mark: Mark, text: str) -> str:
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in mark.attributes.items())
    return f"<mark{attributes}>{escape(text)}</mark>"


def _open_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # A copy, since a token may be rendered again.
    link, marks = tokens[index].copy(attrs=dict(tokens[index].attrs)), env["marks"]
    written = str(link.attrs.pop("href"))
    # Markdown checked the address without the marked text in it.
    address = _markdown.normalizeLink(marks.plain(written))
    if _markdown.validateLink(address):
        link.attrs.update(href=address, target="_blank", rel="noopener noreferrer")
    return f"{renderer.renderToken([link], 0, options, env)}{marks.empty_marks(written)}"


def _open_cell(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # Alignment comes as a style attribute, which the content security policy forbids.
    return f"<{tokens[index].tag}>"


# Without "reference", a line such as "[MEDICAL_1]: asthma" stays on the page.
_markdown = MarkdownIt("js-default", {"html": False, "breaks": True}).disable(["image", "reference"])
_markdown.add_render_rule("link_open", _open_link)
_markdown.add_render_rule("th_open", _open_cell)
_markdown.add_render_rule("td_open", _open_cell)


def render_markdown(text: str, marks: Sequence[Mark] = ()) -> str:
    """`marks` are in order and do not overlap. One in a link's address gives an empty <mark> in that link."""
    marked = MarkedSource()
    return marked.render(marked.add(text, marks))[1]
