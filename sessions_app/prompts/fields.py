"""The fields in a prompt's text: {{Name}}, {{Name: a default}} and {{Name: one | another}}."""

import re
from dataclasses import dataclass

from sessions_app.core.errors import Refused

MOST_FIELDS = 20
MOST_CHOICES = 10
LONGEST_LABEL = 60

_FIELD = re.compile(r"\{\{([^{}\n]*)\}\}")
# No long number, so that a value cannot be stored by passing it off as a name.
_LABEL = re.compile(r"(?!.*\d{3}).*[^\W\d_]")


@dataclass(frozen=True, repr=False)
class Field:
    label: str
    # None, a default, or several to choose from.
    suggestions: tuple[str, ...]
    is_required: bool


@dataclass(frozen=True, repr=False)
class Template:
    """`fixed` has one more item than `slots`, which stand between them and are places in `fields`."""

    fixed: list[str]
    slots: list[int]
    fields: list[Field]

    def examples(self) -> list[str]:
        """Filled in, as often as it takes to use each suggestion once."""
        offers = [self.fields[slot].suggestions or ("…",) for slot in self.slots]
        return [
            "".join(text + each[turn % len(each)] for text, each in zip(self.fixed, [*offers, ("",)], strict=True))
            for turn in range(max(map(len, offers), default=1))
        ]


def parse(text: str) -> Template:
    """A name that comes again is the same field. Its first mention with a colon says what it offers."""
    pieces = _FIELD.split(text)
    mentions = list(map(_field, pieces[1::2]))
    fields: dict[str, Field] = {}
    for field in mentions:
        known = fields.setdefault(field.label.casefold(), field)
        if known.is_required and not field.is_required:
            fields[field.label.casefold()] = field
    places = {key: place for place, key in enumerate(fields)}
    return Template(pieces[::2], [places[field.label.casefold()] for field in mentions], list(fields.values()))


def check(text: str) -> None:
    template = parse(text)
    if any("{{" in fixed for fixed in template.fixed):
        raise Refused("A field is not closed. Write it on one line, as {{Customer name}}.")
    if len(template.fields) > MOST_FIELDS:
        raise Refused(f"This text has {len(template.fields)} fields, and the limit is {MOST_FIELDS}.")
    for field in map(_field, _FIELD.findall(text)):
        if len(field.label) > LONGEST_LABEL or not _LABEL.match(field.label):
            raise Refused(f"Name each field in words, with up to {LONGEST_LABEL} characters and no long number.")
        if len(field.suggestions) > MOST_CHOICES:
            raise Refused(f"A field has {len(field.suggestions)} choices, and the limit is {MOST_CHOICES}.")
        if field.suggestions and field not in template.fields:
            raise Refused(f"The field “{field.label}” is set out in two ways. Give only its name the second time.")


def _field(inside: str) -> Field:
    label, colon, offered = inside.partition(":")
    suggestions = dict.fromkeys(filter(None, map(str.strip, offered.split("|"))))
    return Field(" ".join(label.split()), tuple(suggestions), is_required=not colon)
