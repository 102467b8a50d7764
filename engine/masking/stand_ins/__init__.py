"""Making up a value of the same shape as a real one, with stand-ins for its parts and other formats."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import NamedTuple

from engine.masking.pairs import Kind, Pair
from engine.masking.stand_ins import checked, codes, dates, networks, people, phones, places
from engine.masking.stand_ins.source import StandInSource, WouldMislead
from engine.masking.tokens import key_of
from engine.policies.policy import Policy
from engine.values.entities import Entity, Treatment
from engine.values.escapes import unescaped

__all__ = ["StandInSource", "stand_ins_for"]

_MAKERS: dict[str, Callable[[StandInSource, str], list[Pair]]] = {
    "PERSON": people.person,
    "LOCATION": places.location,
    "ORGANIZATION": places.organisation,
    "EMAIL_ADDRESS": people.email_address,
    "USERNAME": people.username,
    "PHONE_NUMBER": phones.phone_number,
    "IP_ADDRESS": networks.ip_address,
    "DATE_OF_BIRTH": dates.date_of_birth,
    "IBAN_CODE": checked.iban,
    "US_ITIN": checked.itin,
    "SWIFT_BIC": checked.bank_code,
    "HEALTH_ID": checked.health_id,
    "CUSTOMER_ID": checked.customer_id,
    "CRYPTO": checked.wallet,
    "MEDICAL": codes.medical,
    "AGE": codes.quantity,
    "SALARY": codes.quantity,
    "FINANCIAL_AMOUNT": codes.quantity,
}
# After this many tries a shape has run out of values, as reserved ranges and two-digit numbers do.
_TRIES = 36
# Short forms, such as a day and month, run out much sooner.
_TRIES_FOR_PARTS = 3


class StandIns(NamedTuple):
    # The whole value's pair, then those of its parts.
    pairs: list[Pair]
    # Whether any pseudonym would tell a believable lie. The pairs then serve only to find the value again.
    placeholder_only: bool = False


def stand_ins_for(source: StandInSource, text: str, entity: Entity, policy: Policy) -> StandIns:
    value = unescaped(text[entity.start : entity.end])
    source.before, source.after = text[max(entity.start - 12, 0) : entity.start], text[entity.end : entity.end + 80]
    source.keeps_regions = policy.treatment("LOCATION.region") is Treatment.KEEP
    try:
        if entity.grain == "region":
            raise WouldMislead
        pairs = _made_up(source, entity.entity_type, value)
    except WouldMislead as refusal:
        spellings = dict.fromkeys((value, *refusal.spellings))
        return StandIns([Pair(real, "".join(source.random.choices(ascii_lowercase, k=16))) for real in spellings], True)
    if entity.entity_type == "DATE_OF_BIRTH":
        source.note_date(pairs[0])
    return StandIns(pairs)


def _made_up(source: StandInSource, entity_type: str, value: str) -> list[Pair]:
    if not key_of(value):
        return [Pair(value, source.fresh(value, people.surname(source)))]
    for attempt in range(_TRIES):
        source.attempt = attempt
        whole, *parts = _MAKERS.get(entity_type, codes.code)(source, value)
        if not (source.is_usable(whole) or (entity_type == "DATE_OF_BIRTH" and source.repeats_date(whole))):
            continue
        if all(map(source.is_usable, parts)):
            return [whole, *parts]
        if attempt + 1 >= _TRIES_FOR_PARTS or entity_type in source.crowded:
            source.crowded.add(entity_type)
            apart = (part if source.is_usable(part) else _set_apart(source, part) for part in parts)
            return [whole, *filter(None, apart)]
    raise WouldMislead(parts)


def _set_apart(source: StandInSource, part: Pair) -> Pair | None:
    """A part whose stand-in is taken must still be hidden, but not as somebody else's."""
    if part.kind == Kind.RESTORE_ONLY or part.real_key == part.stand_in_key or source.vault.is_real(part.real_key):
        return None
    others = (Pair(part.real, codes.scramble(source.random, part.real)) for _ in range(_TRIES))
    return next(filter(source.is_usable, others), part)
