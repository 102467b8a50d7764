"""The last look at a rendered message. It matches by the masker's own rules, so only a defect makes it fire."""

from collections.abc import Iterator

from engine.detection.patterns import CONTEXT_REACH
from engine.masking.rewriter import HIDDEN_TERM, Rewriter
from engine.masking.spans import Cover, gaps
from engine.masking.tokens import key_of
from engine.values.messages import Form, Message, Role, Span


def find_leak(rewriter: Rewriter, rendered: Message) -> str | None:
    """The type of a value that the message should not hold, if there is one."""
    return next((kind for leaf in rendered.leaves() for kind in _leaks(rewriter, leaf)), None)


def _leaks(rewriter: Rewriter, rendered: Message) -> Iterator[str]:
    text = rendered.text
    unmarked = (
        span for start, end in gaps(0, len(text), rendered.spans) for span in rewriter.known_values(text, start, end)
    )
    for span in (*rendered.spans, *unmarked):
        if _shows_value(rewriter, text[span.start : span.end], span):
            yield span.entity_type

    replaced = Cover((span.start, span.end) for span in rendered.spans if span.form is not Form.REAL)
    for entity in rewriter.blocked_repeats(text, distinctive_only=True):
        if not replaced.touches(entity.start, entity.end):
            yield entity.entity_type
    for start, end in (*rewriter.always_hidden.find(text), *rewriter.hidden_by_hand.find(text)):
        if not replaced.touches(start, end):
            yield HIDDEN_TERM
    # Once it holds a stand-in, the policy's own prompt cannot be told from a caller's.
    if rendered.role is Role.SYSTEM and rendered.spans:
        return
    # A stand-in beside a match can change what a pattern sees, so only those well clear of one are judged.
    marked = Cover((span.start, span.end) for span in rendered.spans)
    for entity in rewriter.new_matches(rendered):
        is_clear = not marked.touches(entity.start - CONTEXT_REACH, entity.end + CONTEXT_REACH)
        if is_clear and rewriter.hides(entity.entity_type, None, text[entity.start : entity.end]):
            yield entity.entity_type


def _shows_value(rewriter: Rewriter, piece: str, span: Span) -> bool:
    if span.form is Form.REAL:
        return rewriter.hides(span.entity_type, span.value_id, piece)
    value = rewriter.state.registry.values.get(span.value_id or 0)
    return value is not None and bool(key := key_of(piece)) and key == key_of(value.value)
