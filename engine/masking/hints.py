"""The coarse, true fact that a generalised value keeps, as in [AGE_1, 30 to 39]."""

from engine.masking.tokens import words_of
from engine.values.entities import Entity


def hint_for(text: str, entity: Entity) -> str:
    """Empty where the fact cannot be worked out for certain."""
    words = words_of(text[entity.start : entity.end])
    if entity.entity_type == "AGE" and words and words[0].isdigit() and words[1:] in ([], ["years", "old"]):
        decade = int(words[0]) // 10 * 10
        return f"{decade} to {decade + 9}"
    return ""
