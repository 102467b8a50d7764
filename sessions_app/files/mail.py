import re
from collections.abc import Iterator
from email import message_from_bytes, policy

from bs4 import BeautifulSoup

from sessions_app.errors import Refused
from sessions_app.files.limits import TOO_MUCH_TEXT
from sessions_app.files.plain import decode

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_LONGEST_HEADER = 20_000
_MOST_HTML = 2_000_000
_CELLS = {"td", "th"}
_BLOCKS = {"p", "div", "br", "tr", "li", "dd", "table", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


def read_mail(data: bytes) -> Iterator[str]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not any(name in message for name in _HEADERS):
        raise ValueError("No e-mail headers")
    if any(len(value) > _LONGEST_HEADER for name, value in message.raw_items() if name.title() in _HEADERS):
        raise Refused("This e-mail's headers hold too much text. Paste its message instead.")
    for name in _HEADERS:
        yield from (f"{name}: {value}" for value in message.get_all(name, []))
    if body := message.get_body(("plain", "html")):
        raw = body.get_payload(decode=True)
        text = decode(raw) if isinstance(raw, bytes) and not body.get_content_charset() else body.get_content()
        yield "\n" + (_html_as_text(text) if body.get_content_subtype() == "html" else text)
    left_out = sum(
        part is not body and (part.is_attachment() or part.get_content_maintype() not in ("text", "multipart"))
        for part in message.walk()
    )
    if left_out:
        yield f"\n(This e-mail's own attachments were left out: {left_out}.)"


def _html_as_text(html: str) -> str:
    if len(html) > _MOST_HTML:
        raise Refused(TOO_MUCH_TEXT)
    # Inline tags add nothing, so that a value which is partly bold stays whole.
    page = BeautifulSoup(f"<div>{html}</div>", "lxml")
    for string in list(page.strings):
        if "\n" in string and not string.find_parent("pre"):
            string.replace_with(re.sub(r"\s+", " ", string))
    # Decided before any tag changes: a cell's only paragraph must not break its row.
    blocks = [
        tag for tag in page.find_all(_BLOCKS) if not (tag.parent and tag.parent.name in _CELLS and tag.parent.string)
    ]
    for tag in blocks:
        tag.insert(0, "" if tag.name in ("br", "tr") else "\n")
        tag.append("\n")
    for cell in page.find_all(_CELLS):
        cell.append("\t")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in page.get_text().split("\n"))).strip()
