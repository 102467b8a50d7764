"""Making up a value of the same shape as a real one, with stand-ins for its parts and other formats."""

from collections.abc import Callable
from itertools import count

from engine.masking.pairs import Kind, Pair
from engine.masking.stand_ins import codes, contacts, dates, people, places
from engine.masking.stand_ins.source import StandInSource
from engine.masking.tokens import key_of
from engine.values.entities import Entity

__all__ = ["StandInSource", "can_be_made_up", "stand_ins_for"]

_MAKERS: dict[str, Callable[[StandInSource, str], list[Pair]]] = {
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


def can_be_made_up(entity: Entity) -> bool:
    """Whether a pseudonym can stand in for the value without telling a believable lie."""
    return entity.grain != "region"


def stand_ins_for(source: StandInSource, entity_type: str, value: str, before: str) -> list[Pair]:
    """The whole value's pair, then those of its parts. `before` is the text ahead of it, which may hold a title."""
    source.before = before
    if not key_of(value):
        return [Pair(value, source.fresh(value, people.surname))]
    for attempt in count():
        source.attempt = attempt
        maker = _MAKERS.get(entity_type, codes.code) if attempt < 3 * _TRIES else codes.code
        whole, *parts = maker(source, value)
        if attempt >= 4 * _TRIES:
            whole = Pair(value, whole.stand_in + source.digits(attempt // _TRIES))
        if not source.is_usable(whole):
            continue
        if all(map(source.is_usable, parts)):
            return [whole, *parts]
        if attempt + 1 >= _TRIES_FOR_PARTS or entity_type in source.crowded:
            break
    source.crowded.add(entity_type)
    return [whole, *filter(None, (part if source.is_usable(part) else _set_apart(source, part) for part in parts))]


def _set_apart(source: StandInSource, part: Pair) -> Pair | None:
    """A part whose stand-in is taken must still be hidden, but not as somebody else's."""
    if part.kind == Kind.RESTORE_ONLY or part.real_key == part.stand_in_key or source.vault.is_real(part.real_key):
        return None
    others = (Pair(part.real, codes.scramble(source.random, part.real)) for _ in range(_TRIES))
    return next(filter(source.is_usable, others), part)
