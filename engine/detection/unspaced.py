"""Thai, Korean, Japanese and Chinese, which put no space between a word and a number."""

import re

from engine.detection.overlaps import SURE
from engine.values.entities import ALWAYS_BLOCKED, Entity

_UNSPACED = "[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]"
CHANGE_OF_SCRIPT = re.compile(rf"(?<={_UNSPACED})(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?={_UNSPACED})")
# A Chinese name has at most four characters.
_CLAUSE = re.compile("[\u3400-\u9fff]{5,12}")


def without_clauses(text: str, findings: list[Entity]) -> list[Entity]:
    """The words around a blocked number look like one long name to the tagger."""
    if text.isascii():
        return findings
    blocked = (found for found in findings if found.entity_type in ALWAYS_BLOCKED)
    taken = {at for found in blocked for at in range(found.start - 1, found.end + 1)}

    def is_clause(found: Entity) -> bool:
        rest = "".join(text[at] for at in range(found.start, found.end) if at not in taken)
        return not taken.isdisjoint(range(found.start - 1, found.end + 1)) and bool(_CLAUSE.fullmatch(rest))

    return [found for found in findings if found.score >= SURE or not is_clause(found)]
