"""Making up a value of the same shape as a real one, with stand-ins for its parts and other formats."""

from collections.abc import Callable
from itertools import count

from engine.masking.pairs import Pair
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
        if mint.is_usable(whole) and (attempt >= _TRIES or all(map(mint.is_usable, parts))):
            break
    return [whole, *(part for part in parts if part.real_key != part.stand_in_key)]
