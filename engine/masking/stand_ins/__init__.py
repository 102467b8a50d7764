"""Making up a value of the same shape as a real one, with stand-ins for its parts and other formats."""

from collections.abc import Callable
from itertools import count

from engine.masking.pairs import Kind, Pair
from engine.masking.stand_ins import codes, contacts, dates, people, places
from engine.masking.stand_ins.mint import Mint
from engine.masking.tokens import key_of

__all__ = ["Mint", "stand_ins_for"]

_MAKERS: dict[str, Callable[[Mint, str], list[Pair]]] = {
    "PERSON": people.person,
    "LOCATION": places.location,
    "ORGANIZATION": places.organisation,
    "EMAIL_ADDRESS": people.email_address,
    "USERNAME": people.username,
    "PHONE_NUMBER": contacts.phone_number,
    "IP_ADDRESS": contacts.ip_address,
    "DATE_OF_BIRTH": dates.date_of_birth,
    "IBAN_CODE": codes.iban,
    "US_ITIN": codes.itin,
    "MEDICAL": codes.medical,
    "AGE": codes.quantity,
    "SALARY": codes.quantity,
    "FINANCIAL_AMOUNT": codes.quantity,
}
# After this many tries a shape has run out of values, as reserved ranges and two-digit numbers do.
_TRIES = 12
# Short forms, such as a day and month, run out much sooner.
_TRIES_FOR_PARTS = 3


def stand_ins_for(mint: Mint, entity_type: str, value: str, before: str) -> list[Pair]:
    """The whole value's pair, then those of its parts. `before` is the text ahead of it, which may hold a title."""
    mint.before = before
    if not key_of(value):
        return [Pair(value, mint.fresh(value, people.surname))]
    for attempt in count():
        mint.attempt = attempt
        maker = _MAKERS.get(entity_type, codes.code) if attempt < 3 * _TRIES else codes.code
        whole, *parts = maker(mint, value)
        if attempt >= 4 * _TRIES:
            whole = Pair(value, whole.stand_in + mint.digits(attempt // _TRIES))
        if not mint.is_usable(whole):
            continue
        if all(map(mint.is_usable, parts)):
            return [whole, *parts]
        if attempt + 1 >= _TRIES_FOR_PARTS or entity_type in mint.crowded:
            break
    mint.crowded.add(entity_type)
    return [whole, *filter(None, (part if mint.is_usable(part) else _set_apart(mint, part) for part in parts))]


def _set_apart(mint: Mint, part: Pair) -> Pair | None:
    """A part whose stand-in is taken must still be hidden, but not as somebody else's."""
    if part.kind == Kind.ECHO or part.real_key == part.stand_in_key or mint.vault.is_real(part.real_key):
        return None
    others = (Pair(part.real, codes.scramble(mint.random, part.real)) for _ in range(_TRIES))
    return next(filter(mint.is_usable, others), part)
