"""Identifiers that have a validity check. A stand-in passes it, or fails it, as its value does."""

import re
from collections.abc import Callable

import stdnum.iban
import stdnum.us.itin
from stdnum import bic, bitcoin, imei
from stdnum.exceptions import ValidationError
from stdnum.gb import nhs
from stdnum.iso7064 import mod_97_10

from engine.masking.pairs import Pair
from engine.masking.shapes import fill
from engine.masking.stand_ins.codes import code, scramble
from engine.masking.stand_ins.source import StandInSource, WouldMislead
from engine.masking.tokens import words_of

Check = Callable[[str], object]

# Two national check digits come right about once in a hundred draws.
_DRAWS = 2000


def iban(source: StandInSource, value: str) -> list[Pair]:
    plain = _plain(value)
    if not re.fullmatch(r"[A-Z]{2}[A-Z0-9]{4,40}", plain):
        return code(source, value)
    adds_up = mod_97_10.is_valid(plain[4:] + plain[:4])

    def draw() -> list[Pair]:
        other = plain[:2] + scramble(source.random, plain[2:])
        return _written(value, other[:2] + stdnum.iban.calc_check_digits(other) + other[4:] if adds_up else other)

    return _with_same_verdict(stdnum.iban.validate, value, draw)


def itin(source: StandInSource, value: str) -> list[Pair]:
    plain = _plain(value)
    if not plain.isdigit():
        return code(source, value)

    def draw() -> list[Pair]:
        # The first and fourth digits say that it is an ITIN.
        return _written(value, "".join(real if at in (0, 3) else source.digits(1) for at, real in enumerate(plain)))

    return _with_same_verdict(stdnum.us.itin.validate, value, draw)


def bank_code(source: StandInSource, value: str) -> list[Pair]:
    """The fifth and sixth letters are the country."""
    plain = _plain(value)

    def draw() -> list[Pair]:
        other = scramble(source.random, plain)
        return _written(value, other[:4] + plain[4:6] + other[6:])

    return _with_same_verdict(bic.validate, value, draw)


def health_id(source: StandInSource, value: str) -> list[Pair]:
    return _with_same_verdict(nhs.validate, value, lambda: code(source, value))


def customer_id(source: StandInSource, value: str) -> list[Pair]:
    return _with_same_verdict(imei.validate, value, lambda: code(source, value))


def wallet(source: StandInSource, value: str) -> list[Pair]:
    if bitcoin.is_valid(value):
        # A made-up address that passed the check could be paid, and the money would be lost.
        raise WouldMislead(code(source, value))
    return code(source, value)


def _with_same_verdict(check: Check, value: str, draw: Callable[[], list[Pair]]) -> list[Pair]:
    wanted = _verdict(check, value)
    for _ in range(_DRAWS):
        if _verdict(check, (pairs := draw())[0].stand_in) is wanted:
            return pairs
    raise WouldMislead(pairs)


def _verdict(check: Check, text: str) -> type[ValidationError] | None:
    try:
        check(_plain(text))
    except ValidationError as fault:
        return type(fault)
    return None


def _plain(text: str) -> str:
    return "".join(words_of(text)).upper()


def _written(value: str, plain: str) -> list[Pair]:
    return [Pair(value, fill(value, plain.lower() if value.islower() else plain))]
