"""Turn overlapping findings into spans that do not overlap and still cover everything."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import groupby

from engine.values.entities import ALWAYS_BLOCKED, Entity
from engine.values.normalise import Normalised
from engine.values.progress import pausable

# Findings from this score up rest on a shape, a label or a checksum, so their edges are trusted over a guess's.
SURE = 0.75
_SEPARATORS = " \t\r\n,;:()"


def resolve(text: str, findings: Iterable[Entity], blocked: Set[str] = ALWAYS_BLOCKED) -> list[Entity]:
    """The strongest finding keeps its span; the others keep whatever it leaves of theirs."""

    findings = list(findings)
    # Only its sure part counts toward a finding's strength, or a guess joined to it could take a neighbour's text.
    sure = {(one.entity_type, at) for one in findings if one.score >= SURE for at in range(one.start, one.end)}

    def strength(found: Entity) -> tuple[bool, bool, int, int, float, str]:
        kind = found.entity_type
        sure_length = sum((kind, at) in sure for at in range(found.start, found.end))
        return kind in ALWAYS_BLOCKED, kind in blocked, sure_length, found.end - found.start, found.score, kind

    owners: dict[int, Entity] = {}
    for found in pausable(sorted(_join_same_type(findings), key=strength)):
        owners.update(dict.fromkeys(range(found.start, found.end), found))
    pieces = (_piece(text, found, list(offsets)) for found, offsets in groupby(sorted(owners), owners.__getitem__))
    return [piece for piece in pieces if piece.start < piece.end]


def as_typed(plain: Normalised, findings: Iterable[Entity]) -> Iterator[Entity]:
    for found in pausable(findings):
        start, end = plain.as_typed(found.start, found.end)
        yield replace(found, start=start, end=end)


def unless_named_by(own: Iterable[Entity], findings: Iterable[Entity]) -> Iterator[Entity]:
    """Any labelled number is a CUSTOMER_ID, so that type gives way where a desk's `own` type fits better."""
    named = {at for found in own for at in range(found.start, found.end)}
    for found in findings:
        if found.entity_type != "CUSTOMER_ID" or not named.issuperset(range(found.start, found.end)):
            yield found


def _join_same_type(findings: Iterable[Entity]) -> Iterator[Entity]:
    ordered = sorted(findings, key=lambda found: (found.entity_type, found.start))
    for _, same_type in groupby(ordered, lambda found: found.entity_type):
        joined, *rest = same_type
        for found in rest:
            if found.start < joined.end:
                surer = max(joined, found, key=lambda one: one.score)
                joined = replace(surer, start=joined.start, end=max(joined.end, found.end))
            else:
                yield joined
                joined = found
        yield joined


def _piece(text: str, found: Entity, offsets: list[int]) -> Entity:
    start, end = offsets[0], offsets[-1] + 1
    if (start, end) == (found.start, found.end):
        return found
    left = text[start:end]
    cut_start = start if start == found.start else end - len(left.lstrip(_SEPARATORS))
    return replace(found, start=cut_start, end=end if end == found.end else start + len(left.rstrip(_SEPARATORS)))
