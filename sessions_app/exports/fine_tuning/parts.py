"""Parts of values that stand alone, such as an address's handle. A chat lets them go, but a data set is kept."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine import ENTITY_TYPES, Conversation, Form, Message, Span, Value
from engine.text import Terms, is_ordinary_word, key_of, rewrite

# Every firm has these, and texts are full of the words.
_ROLES = {"info", "support", "help", "sales", "billing", "contact", "admin", "office", "mail", "hello", "team", "test"}
_WITH_NUMBERS = {"PHONE_NUMBER", "CUSTOMER_ID", "HEALTH_ID", "TRANSACTION_ID", "PASSPORT", "US_DRIVER_LICENSE"}
_SHORTEST = 3
_BIRTH_YEAR = "BIRTH_YEAR"


class Parts:
    def __init__(self, conversation: Conversation) -> None:
        values = conversation.state.registry.values.values()
        self._labels = {key_of(part): label for value in values for part, label in _parts_of(value)}
        self._terms = Terms([key for key in self._labels if len(key) >= _SHORTEST])

    def hidden_in(self, message: Message) -> Message:
        """A part takes in any value within it, as the handle m.torres84 does a surname."""
        spans, labels = list(message.spans), {}
        for start, end, key in self._terms.find_keys(message.text):
            touched = [span for span in spans if span.start < end and start < span.end]
            if not any(span.start <= start and end <= span.end for span in touched):
                edges = [start, end, *(edge for span in touched for edge in (span.start, span.end))]
                part = Span(min(edges), max(edges), self._labels[key], Form.REDACTED)
                spans, labels[part] = [*(span for span in spans if span not in touched), part], f"[{part.entity_type}]"
        marked = replace(message, spans=tuple(sorted(spans, key=lambda span: span.start)))
        return rewrite(marked, lambda piece, span: (labels.get(span, piece), span))

    def without_birth_year(self, stand_in: str) -> str:
        """A made-up date of birth gives the same age, so it mostly has the real year."""
        return re.sub(r"\d{4}", lambda year: f"[{_BIRTH_YEAR}]" if year[0] in self._labels else year[0], stand_in)


def _parts_of(value: Value) -> Iterator[tuple[str, str]]:
    kind, text = value.entity_type, value.value
    if address := re.fullmatch(r"(.+?)(?:@|%40|\W+at\W+)(.+)", text, re.IGNORECASE) if _may_be_mail(value) else None:
        handle, domain = address.groups()
        yield from ((part, "EMAIL_HANDLE") for part in (handle, handle.partition("+")[0]) if key_of(part) not in _ROLES)
        labels = domain.split(".")
        names = [label for label in labels[:-1] if len(label) > _SHORTEST and not is_ordinary_word(label.lower())]
        endings = [".".join(labels[at:]) for at in range(1, len(labels) - 1) if len(labels[at]) > _SHORTEST]
        yield from ((part, "EMAIL_DOMAIN") for part in (domain, *endings, *names))
    elif kind == "DATE_OF_BIRTH":
        years = re.findall(r"(?:19|20)\d\d", text)
        short = re.findall(r"\D(\d\d)\Z", text) if not years and len(re.findall(r"[^\W_]+", text)) > 2 else []
        century = (f"{start}{year}" for year in short for start in (19, 20))
        yield from ((year, _BIRTH_YEAR) for year in (*years, *century))
    elif kind in _WITH_NUMBERS or kind not in ENTITY_TYPES:
        digits = re.sub(r"\D", "", text)
        runs = (*re.findall(r"\d{4,}", text), digits[-7:], digits[-4:] * (kind == "PHONE_NUMBER"))
        yield from ((run, kind) for run in runs if len(run) > _SHORTEST)


def _may_be_mail(value: Value) -> bool:
    return value.entity_type == "EMAIL_ADDRESS" or "@" in value.value[1:]
