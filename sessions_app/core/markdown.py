"""A model's reply as HTML that can run nothing and fetch nothing."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token


def _open_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    tokens[index].attrs.update(target="_blank", rel="noopener noreferrer")
    return str(renderer.renderToken(tokens, index, options, env))


def _open_cell(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # Alignment comes as a style attribute, which the content security policy forbids.
    return f"<{tokens[index].tag}>"


# Without "reference", a line such as "[MEDICAL_1]: asthma" stays on the page.
_markdown = MarkdownIt("js-default", {"html": False, "breaks": True}).disable(["image", "reference"])
_markdown.add_render_rule("link_open", _open_link)
_markdown.add_render_rule("th_open", _open_cell)
_markdown.add_render_rule("td_open", _open_cell)


def render_markdown(text: str) -> str:
    return str(_markdown.render(text))
