"""How a person is recognised in a value, and the keyed digests under which sessions are indexed."""

import hmac
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, Self

import phonenumbers

from engine import Value
from engine.text import TITLE, normalise, words_of
from sessions_app.core.errors import Refused
from sessions_app.models import Key

LONGEST_QUERY = 200
# A phone number's end is the same with or without its country and area codes.
PHONE_END = 7
WHOLE_PHONE = 9
# Detection may take a name for a company's, and an address or username may spell one out.
NAMED_TYPES = {"PERSON", "ORGANIZATION", "HIDDEN_TERM", "USERNAME", "EMAIL_ADDRESS"}
_TITLE = re.compile(TITLE)
_ADDRESS = re.compile(r"[\w.%+'-]+@[\w.-]+\w")
_SPELT_OUT = {r"\s*[\[(]at[\])]\s*|\s+at\s+(?=\S+(?:\.|\s+dot\s))|%40": "@", r"\s*[\[(]dot[\])]\s*|\s+dot\s+": "."}
_NUMBER = re.compile(r"\d(?:[ ().-]{0,3}\d)+")
_EXTENSION = re.compile(r"(?<=\d)\W*(?:x|ext)[a-z]*\W*(\d{1,6})\Z", re.IGNORECASE)
# With room for the backslashes of a regular expression.
_WHOLE_NUMBER = re.compile(r"(?:\\?[+(]){0,2}\d(?:[ ().\\-]{0,3}\d)+")


@dataclass(frozen=True, repr=False)
class Identity:
    """A name, e-mail address or phone number, whatever its case and format."""

    kind: Literal["name", "email", "phone"]
    parts: frozenset[str]
    # Of a phone number: its digits as they were written, and then the other ways to write that same number.
    spellings: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def parse(cls, typed: str) -> Self:
        found = cls.of(typed) if len(typed) <= LONGEST_QUERY else None
        if found is None:
            raise Refused(f"Give a name, an e-mail address, or a phone number of at least {PHONE_END} digits.")
        return found

    @classmethod
    def of(cls, text: str) -> Self | None:
        return next(cls.within(text), None)

    @classmethod
    def within(cls, text: str) -> Iterator[Self]:
        """The ways to read a text, the most exact first."""
        text = _plain(text)
        if address := _ADDRESS.search(text):
            yield cls("email", frozenset([address[0]]))
            text = address[0].partition("@")[0]
        elif len(digits := re.sub(r"\D", "", _EXTENSION.sub("", text.replace("(0)", "")))) >= PHONE_END:
            yield cls("phone", frozenset([digits.lstrip("0")]), _spellings(text, digits))
            return
        words = _name_words(text)
        # An initial says too little, but in some scripts every word is one character.
        if parts := frozenset(word for word in words if len(word) > 1 or not word.isascii()):
            yield cls("name", parts)

    @property
    def is_unique(self) -> bool:
        """Others may share a name, or a phone number given without its area code."""
        return self.kind == "email" or (self.kind == "phone" and min(map(len, self.parts)) >= WHOLE_PHONE)

    def terms(self) -> set[str]:
        return {f"{self.kind} {part[-PHONE_END:] if self.kind == 'phone' else part}" for part in self.parts}

    def is_written_as(self, text: str) -> bool:
        return self.is_same(Identity.of(text))

    def is_same(self, other: "Identity | None") -> bool:
        """And not merely alike, as a phone number's end or a part of a name is."""
        if other and self.kind == other.kind == "phone":
            return self.spellings[0] in other.spellings or other.spellings[0] in self.spellings
        return self == other

    def replaced_in(self, text: str, mark: str) -> str:
        """For an address or a phone number, in prose or in a regular expression."""
        if self.kind == "phone":
            return _WHOLE_NUMBER.sub(lambda number: mark if self.is_written_as(number[0]) else number[0], text)
        if "@" not in text:
            # Compiling an expression for each address of a contact list takes seconds.
            return text
        address = r"\\?".join(map(re.escape, min(self.parts)))
        return re.sub(rf"(?i)(?:(?<=\\b)|(?<![\w.+-])){address}(?!(?:\\?[.-])?\w)", mark, text)

    def matches(self, text: str) -> bool:
        for other in Identity.within(text):
            if self.kind == other.kind == "phone":
                (ours,), (theirs,) = self.parts, other.parts
                return ours.endswith(theirs) or theirs.endswith(ours)
            if self.kind == other.kind:
                return self.parts <= other.parts or other.parts <= self.parts
        return False

    def occurs_in(self, text: str) -> bool:
        """In running text, whether or not detection would find it there."""
        # As written too, since the "at" of "write to us at jo.lee@example.org" spells nothing out.
        text = f"{text.casefold()}\n{_plain(' '.join(text.split()))}"
        if self.kind == "email":
            (ours,) = self.parts
            return re.search(rf"(?<![\w.+-]){re.escape(ours)}(?![.-]?\w)", text) is not None
        if self.kind == "phone":
            (ours,) = self.parts
            numbers = _NUMBER.findall(text.replace("(0)", ""))
            return any(ours in re.sub(r"\D", "", number) or self.matches(number) for number in numbers)
        # Two words of the name, with room for a middle name between them.
        words, enough = _name_words(text), min(len(self.parts), 2)
        starts = (index for index, word in enumerate(words) if word in self.parts)
        return any(len(self.parts.intersection(words[start : start + 3])) >= enough for start in starts)


def identities_of(value: Value) -> Iterator[Identity]:
    if value.entity_type == "PHONE_NUMBER":
        yield from (found for found in Identity.within(value.value) if found.kind == "phone")
    elif value.entity_type in NAMED_TYPES:
        yield from Identity.within(value.value)


def addresses_in(text: str) -> list[str]:
    return [address for word in text.split() if "@" in word for address in _ADDRESS.findall(word[:LONGEST_QUERY])]


def surnames_in(name: str) -> set[str]:
    """Every word but the first, or those before a comma."""
    before, comma, after = _plain(name).partition(",")
    return set(_name_words(before)[0 if comma and _name_words(after) else 1 :])


def digests(terms: Iterable[str]) -> dict[str, str]:
    key = Key.secret(Key.Purpose.PERSON_INDEX)
    return {term: hmac.new(key, term.encode(), "sha256").hexdigest()[:32] for term in terms}


def _spellings(text: str, digits: str) -> tuple[str, ...]:
    extension = f"x{found[1]}" if (found := _EXTENSION.search(text)) else ""
    forms = [digits]
    if re.match(r"\D*\+", text) or re.fullmatch(r"00\d+|1\d{10}", digits):
        whole = digits.lstrip("0")
        forms = [f"+{whole}", whole]
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(forms[0])
            region = phonenumbers.region_code_for_country_code(number.country_code or 0)
            # A country that dials 0 first writes it too, so the same digits without it are another country's.
            trunk = "0" * (phonenumbers.ndd_prefix_for_region(region, True) == "0")
            national = phonenumbers.national_significant_number(number)
            forms += [f"+{number.country_code}{national}", trunk + national]
    return tuple(form + extension for form in forms)


def _plain(text: str) -> str:
    text = normalise(text).text.casefold().strip()
    for spelling, mark in _SPELT_OUT.items():
        text = re.sub(spelling, mark, text)
    return text


def _name_words(text: str) -> list[str]:
    return [word for word in words_of(re.sub(r"'s\b|'", "", text)) if word.isalpha() and not _TITLE.fullmatch(word)]
