"""The first step: find a message's values, new and known, and enter them in the session's state."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from engine.detection import detect
from engine.detection.addresses import is_street_word
from engine.detection.grains import split_by_grain
from engine.detection.lexicon import is_ordinary_word
from engine.detection.overlaps import SURE
from engine.detection.pictures import numbers_in_pictures
from engine.masking.fingerprints import Fingerprints, possible_codes
from engine.masking.hints import hint_for
from engine.masking.new_rules import note_rules
from engine.masking.pairs import Alias, Kind
from engine.masking.rewriter import HIDDEN_TERM, Rewriter
from engine.masking.spans import Cover, gaps, merged, rewrite
from engine.masking.spellings import FAMILIES, Family, identities
from engine.masking.stand_ins import StandInSource, stand_ins_for
from engine.masking.state import SessionState
from engine.masking.tokens import TITLE, key_of, tokenise, words_of
from engine.policies.policy import Policy
from engine.values.entities import NAMED_TYPES, PICTURED_NUMBER, Entity, subject_of
from engine.values.escapes import unescaped
from engine.values.messages import Form, Message, Role, Span
from engine.values.progress import Stage, pausable, steps

_LEADING_TITLE = re.compile(rf"(?:{TITLE})\b\.?\s+(?=\w)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]\Z")
_SHORT_NUMBER = re.compile(r"\W?\d{1,4}")
_LITTLE_WORDS = {"or", "and", "to", "vs", "not", "is", "usd", "eur", "gbp"}
_NUMBERED_TYPES = {"CUSTOMER_ID", "HEALTH_ID", "TRANSACTION_ID", "PHONE_NUMBER", "PASSPORT", "US_DRIVER_LICENSE"}
_YEAR = re.compile(r",? (?P<year>(?:19|20)\d\d)[,;]? +(?=\w)")
# With fewer digits, a known value may by chance be a house number.
_DISTINCTIVE_DIGITS = 5


@dataclass(frozen=True, slots=True)
class Extraction:
    message: Message
    entities: tuple[Entity, ...]
    learnt_blocked_value: bool


def extract(
    policy: Policy,
    state: SessionState,
    text: str,
    turn: int | None,
    previous: Sequence[str],
    *,
    remember: bool = True,
    counts: Callable[[Entity], bool] | None = None,
) -> Extraction:
    """Without `remember`, a blocked value is redacted from this text alone. `counts` chooses among new findings."""
    if not isinstance(text, str):
        raise TypeError(f"A message must be a str, not {type(text).__name__}.")
    note_rules(policy, state)
    rewriter = Rewriter(policy, state)
    detected = _with_short_numbers(text, _with_whole_dates(text, _detect(rewriter, text, previous)))
    detected = [entity for entity in detected if not _is_known_number(rewriter, text, entity)]
    detected = list(filter(counts, detected))
    blocked = [entity for entity in detected if entity.entity_type in policy.blocked_types]
    fleeting = [entity for entity in blocked if not remember or entity.entity_type == "CARD_SECURITY_CODE"]
    lasting = blocked if remember else []
    learnt = [state.fingerprints.add(state.secret, item.entity_type, text[item.start : item.end]) for item in lasting]
    if any(learnt):
        forget_blocked_values(rewriter)

    known = rewriter.known_values(text)
    detected = [
        entity
        for entity in detected
        if entity.entity_type in policy.blocked_types or not _is_misread(text, entity, known)
    ]
    split = [
        [entity] if entity.entity_type in policy.blocked_types else split_by_grain(text, entity)
        for entity in pausable(detected)
    ]
    known = _apart_from_kept_names(rewriter, text, known, chain.from_iterable(split))
    # A picture's numbers leave no hash: one may be a phone or order number, which the agent can still type.
    pictured = list(numbers_in_pictures(text))
    recalled = [*_repeats(state, text, fleeting), *_recall(rewriter, text, known), *pictured]
    entities = merged([*chain.from_iterable(split), *recalled], lambda entity: _strictness(policy, entity))
    entities = merged([*entities, *_codes_hidden_by_hand(state, text, entities)], lambda one: _strictness(policy, one))
    unknown = (entity for entity in entities if entity.entity_type == PICTURED_NUMBER)
    state.registry.blocked_by |= {(entity.entity_type, entity.recognizer) for entity in (*lasting, *unknown)}
    # What only its neighbour makes a known value, as 58k does the 52 of "52-58k", is no value of its own.
    seen = Cover((entity.start, entity.end) for entity in detected)
    spelt = [span for span in known if span.entity_type in FAMILIES and not seen.touches(span.start, span.end)]
    later_parts = {part.start for parts in split for part in parts[1:]}
    spans = _register(rewriter, text, entities, previous, later_parts, spelt)
    # A value that is new in this message may recur in it where the detector saw nothing.
    typed = rewriter.find_values(Message(Role.USER, text, spans))
    for span in typed.spans:
        if turn is not None and span.value_id is not None:
            state.registry.mention(span.value_id, turn, span.start, span.end)

    scores = {entity.start: entity.score for entity in entities}
    found = tuple(_as_entity(state, span, scores.get(span.start, 1.0)) for span in typed.spans)
    return Extraction(rewrite(typed, lambda piece, span: _redacted(policy, piece, span)), found, any(learnt))


def as_typed(message: Message, entities: Sequence[Entity]) -> tuple[Span, ...]:
    """The spans of an extraction's message, where they stood before anything was redacted."""
    return tuple(replace(span, start=at.start, end=at.end) for span, at in zip(message.spans, entities, strict=True))


def _as_entity(state: SessionState, span: Span, score: float = 1.0) -> Entity:
    value = state.registry.values.get(span.value_id or 0)
    return Entity(span.entity_type, span.start, span.end, score, value.grain if value else "")


def _strictness(policy: Policy, entity: Entity) -> int:
    """Where findings overlap, the strictest rule wins: blocked, hidden at once, hidden once triggered, kept."""
    return policy.strictness(subject_of(entity.entity_type, entity.grain))


def _detect(rewriter: Rewriter, text: str, previous: Sequence[str]) -> Iterator[Entity]:
    policy = rewriter.policy
    allowed = Cover(rewriter.never_hidden.find(text))
    for entity in detect(
        text,
        previous=previous,
        patterns=policy.patterns,
        min_confidence=policy.min_confidence,
        blocked=policy.blocked_types,
    ):
        if rewriter.is_redaction(text[entity.start : entity.end]):
            continue
        bare = _bare_name(text, entity)
        if entity.entity_type in policy.blocked_types or not allowed.holds(bare.start, bare.end):
            yield bare


def _is_known_number(rewriter: Rewriter, text: str, entity: Entity) -> bool:
    """Whether a number taken for an account's, with no label, is one that the session knows as something else."""
    if entity.entity_type != "ACCOUNT_NUMBER" or entity.score >= SURE:
        return False
    # Given when an account number was asked for, it may well be both. A question is no such answer.
    if entity.recognizer == "answer to a question" and not text.rstrip().endswith("?"):
        return False
    if entity.recognizer not in {"answer to a question", "bare number", "tagger"}:
        return False
    known = (span for span in rewriter.known_values(text) if span.entity_type in _NUMBERED_TYPES)
    return any(span.start <= entity.start and entity.end <= span.end for span in known)


def _is_misread(text: str, entity: Entity, known: Sequence[Span]) -> bool:
    """Whether a finding is a mere guess at known numbers and plain words, as "14/3/09 right" taken for a street."""
    if entity.score >= SURE or entity.entity_type in FAMILIES:
        return False
    first = bisect_left(known, entity.start + 1, key=lambda span: span.end)
    last = bisect_left(known, entity.end, key=lambda span: span.start)
    sums = [span for span in known[first:last] if FAMILIES.get(span.entity_type) is Family.SUM]
    codes = [
        span
        for span in known[first:last]
        if span not in sums and span.entity_type not in {*NAMED_TYPES, entity.entity_type}
        if sum(map(str.isdigit, text[span.start : span.end])) >= _DISTINCTIVE_DIGITS
    ]
    numbers = sorted([*sums, *codes], key=lambda span: span.start)
    rest = " ".join(text[start:end] for start, end in gaps(entity.start, entity.end, numbers))
    words = {word for word in words_of(rest) if word.isalpha()} - _LITTLE_WORDS
    if codes and rest.islower():
        words = {word for word in words if is_street_word(word) or not is_ordinary_word(word)}
    return bool(numbers) and sum(map(str.isdigit, rest)) <= 2 * bool(sums) and not words


def _apart_from_kept_names(
    rewriter: Rewriter, text: str, known: Sequence[Span], detected: Iterable[Entity]
) -> list[Span]:
    """A customer's surname is not meant in the longer name of a kept thing, such as Parkinson's disease."""
    # Not a brand, since Edward Jones may as well be the Mr Jones of the last message.
    things = (entity for entity in detected if entity.entity_type == "MEDICAL" or entity.grain == "region")
    kept = [entity for entity in things if not _strictness(rewriter.policy, entity)]
    names = Cover((span.start, span.end) for span in known if span.entity_type == "PERSON")

    def says_more(entity: Entity) -> bool:
        words = tokenise(text[entity.start : entity.end])
        return any(
            len(at.key) > 1 and not names.touches(entity.start + at.start, entity.start + at.end) for at in words
        )

    longer = Cover((entity.start, entity.end) for entity in kept if says_more(entity))
    return [
        span
        for span in known
        if span.entity_type != "PERSON"
        or not longer.holds(span.start, span.end)
        or rewriter.is_hidden_by_hand(None, text[span.start : span.end])
    ]


def _with_whole_dates(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """In "3 May 1990, 12 Elm Road" the year is the date's, though it could pass for part of the address."""
    found = list(entities)
    for index, (date, place) in enumerate(pairwise(found)):
        if (
            (date.entity_type, place.entity_type) == ("DATE_OF_BIRTH", "LOCATION")
            and (year := _YEAR.match(text, date.end, place.end))
            and year.start("year") == place.start
            and not identities(date.entity_type, text[date.start : date.end])
        ):
            found[index : index + 2] = replace(date, end=year.end("year")), replace(place, start=year.end())
    return found


def _with_short_numbers(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """Join a house number or short postcode to its place. Alone, its stand-in would pass for any number."""
    joined: list[Entity] = []
    for entity in entities:
        last = joined[-1] if joined else None
        if (
            last
            and {last.entity_type, entity.entity_type} <= NAMED_TYPES
            and text[last.end : entity.start] in ("", " ", ", ", "-", "/")
            and any(_SHORT_NUMBER.fullmatch(text, part.start, part.end) for part in (last, entity))
        ):
            joined[-1] = replace(
                max(last, entity, key=lambda part: part.end - part.start), start=last.start, end=entity.end
            )
        else:
            joined.append(entity)
    return joined


def _bare_name(text: str, entity: Entity) -> Entity:
    """Leave out a title or possessive, so that "Ms. Torres" and "Torres's" are the one value."""
    start, end = entity.start, entity.end
    if entity.entity_type == "PERSON" and (title := _LEADING_TITLE.match(text, start, end)):
        start = title.end()
    if entity.entity_type in NAMED_TYPES and (possessive := _POSSESSIVE.search(text, start, end)):
        end = possessive.start()
    return replace(entity, start=start, end=end)


def _repeats(state: SessionState, text: str, fleeting: Sequence[Entity]) -> list[Entity]:
    """A value that leaves no hash behind, such as a security code, can be looked for again only in its own text."""
    hashes = Fingerprints()
    for entity in fleeting:
        hashes.record(state.secret, entity.entity_type, text[entity.start : entity.end])
    return hashes.find(state.secret, text, {entity.entity_type for entity in fleeting})


def _codes_hidden_by_hand(state: SessionState, text: str, entities: Sequence[Entity]) -> Iterator[Entity]:
    """Digits inside a longer value, such as a phone number, are that value's. A guess at a bare number is none."""
    keys = ((entity, key_of(text[entity.start : entity.end])) for entity in entities)
    values = Cover(
        (entity.start, entity.end)
        for entity, key in keys
        if len(key) > 4 and (entity.score >= SURE or len(key) not in state.code_lengths)
    )
    return (code for code in possible_codes(text, state.code_lengths) if not values.holds(code.start, code.end))


def _recall(rewriter: Rewriter, text: str, known: Iterable[Span]) -> Iterator[Entity]:
    """What the session or its policy already knows to look for."""
    yield from rewriter.blocked_repeats(text)
    yield from (_as_entity(rewriter.state, span) for span in known)
    yield from (
        Entity(HIDDEN_TERM, *at, 1.0, recognizer="always-hidden list") for at in rewriter.always_hidden.find(text)
    )

    # Text that equals a stand-in needs a stand-in of its own, or the reply would mix the two up.
    def is_sent(alias: Alias) -> bool:
        return alias.kind != Kind.PLACEHOLDER and rewriter.uses_pseudonym(alias.entity_type, alias.value_id)

    for start, end, alias in rewriter.state.vault.find_stand_ins(text, is_sent):
        if not rewriter.never_hidden.equals(text[start:end]):
            yield _as_entity(rewriter.state, Span(start, end, alias.entity_type, value_id=alias.value_id))


def _register(
    rewriter: Rewriter,
    text: str,
    entities: Sequence[Entity],
    previous: Sequence[str],
    later_parts: Set[int],
    spelt: Sequence[Span],
) -> tuple[Span, ...]:
    """`later_parts` are where the second and later parts of a place start. The place counts once."""
    state = rewriter.state
    known = set(state.registry.values)
    source = StandInSource(state.secret, state.vault, nearby=(text, *previous))
    spans = []
    recalled = {(span.start, span.end, span.entity_type): span for span in spelt}
    # Full names go first, since short names, e-mail addresses and usernames follow their owner's stand-in.
    ordered = sorted(entities, key=lambda entity: (entity.entity_type != "PERSON", entity.start - entity.end))
    for entity in steps(ordered, Stage.STAND_INS):
        if entity.entity_type in rewriter.policy.blocked_types:
            spans.append(Span(entity.start, entity.end, entity.entity_type, Form.REDACTED))
        elif span := recalled.get((entity.start, entity.end, entity.entity_type)):
            spans.append(span)
        else:
            value = state.registry.values[enter_value(rewriter, source, text, entity)]
            spans.append(Span(entity.start, entity.end, value.entity_type, Form.REAL, value.value_id))
    counted = known | {span.value_id for span in spans if span.start not in later_parts}
    for value_id in {span.value_id for span in spans if span.value_id and span.value_id not in counted}:
        state.registry.supersede(value_id)
    return tuple(sorted(spans, key=lambda span: span.start))


def enter_value(rewriter: Rewriter, source: StandInSource, text: str, entity: Entity) -> int:
    state, kind, value = rewriter.state, entity.entity_type, text[entity.start : entity.end]
    alias = state.vault.alias_of(value, kind)
    # A placeholder comes back as the whole value, so "diabetes" cannot share one with "type 2 diabetes".
    same = state.vault.values_spelt(value, kind)
    if alias and (alias.value_id in same if state.vault.is_whole(alias) else _can_be_part(rewriter, entity, alias)):
        state.vault.add_spelling(alias, value)
        return alias.value_id
    if same:
        _note_type(rewriter, same[0], entity)
        return same[0]
    if kind == "PERSON":
        _supersede_short_names(state, value)
    pairs, placeholder_only = stand_ins_for(source, text, entity, rewriter.policy)
    spelt = unescaped(value)
    value_id = state.registry.add(entity, spelt, hint=hint_for(text, entity), placeholder_only=placeholder_only)
    state.vault.add(value_id, kind, pairs)
    # The stand-in was made for the value without its escapes.
    if spelt != value and (plain := state.vault.alias_of(spelt, kind)):
        state.vault.add_spelling(plain, value)
    if alias and not state.vault.is_whole(alias):
        state.registry.supersede(value_id)
    return value_id


def _note_type(rewriter: Rewriter, value_id: int, entity: Entity) -> None:
    """A value keeps its first type, and with it its stand-in and its weight, but takes on the other type's rule."""
    state, subject = rewriter.state, subject_of(entity.entity_type, entity.grain)
    value, others = state.registry.values[value_id], state.also_found_as.get(value_id, ())
    if entity.entity_type == value.entity_type or subject in others:
        return
    # It was shared as something less sensitive.
    if _strictness(rewriter.policy, entity) > rewriter.policy.strictness(rewriter.subject(value.entity_type, value_id)):
        state.shared -= {value_id}
    state.also_found_as = {**state.also_found_as, value_id: (*others, subject)}


def _can_be_part(rewriter: Rewriter, entity: Entity, alias: Alias) -> bool:
    """A part is treated as its whole is, so the small firm "Wells" is no part of the well-known "Wells Fargo"."""
    whole = rewriter.state.registry.values[alias.value_id]
    as_whole = _strictness(rewriter.policy, replace(entity, grain=whole.grain))
    return rewriter.uses_pseudonym(whole.entity_type, whole.value_id) and as_whole >= _strictness(
        rewriter.policy, entity
    )


def _supersede_short_names(state: SessionState, name: str) -> None:
    for token in tokenise(name):
        alias = state.vault.alias_of(token.key, "PERSON")
        if alias and key_of(state.registry.values[alias.value_id].value) == token.key:
            state.registry.supersede(alias.value_id)


def forget_blocked_values(rewriter: Rewriter) -> None:
    """Drop whatever was taken for another type before it was recognised as a blocked value."""
    state = rewriter.state
    mistaken = {
        alias.value_id: found[0].entity_type
        for alias in state.vault.aliases
        if (found := rewriter.blocked_repeats(alias.real, distinctive_only=True))
    }
    retire_values(state, mistaken)


def retire_values(state: SessionState, mistaken: dict[int, str]) -> None:
    """Forget these values, each of which is of the blocked type given."""
    for value_id, blocked_type in mistaken.items():
        state.registry.retire(value_id, blocked_type)
    if mistaken:
        state.vault.forget(mistaken.keys())
        state.hidden_by_hand = {term: known for term, known in state.hidden_by_hand.items() if known not in mistaken}
        state.lifted = {term: known for term, known in state.lifted.items() if known not in mistaken}


def _redacted(policy: Policy, piece: str, span: Span) -> tuple[str, Span]:
    if span.entity_type not in policy.blocked_types:
        return piece, span
    return policy.redaction(span.entity_type), replace(span, form=Form.REDACTED, value_id=None)
