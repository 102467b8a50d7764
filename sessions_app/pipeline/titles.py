"""The title of a session that its owner has not named: the start of the first message that is still part of it.

Messages from one saved prompt all start alike, so their titles are made of what the agent added.
"""

from dataclasses import replace
from itertools import count

from engine import Form, Message, Span
from sessions_app import audit
from sessions_app.core.text import title_from
from sessions_app.models import AuditEvent, ChatSession, SavedPrompt
from sessions_app.prompts.fields import Template, parse
from sessions_app.prompts.selectors import usable_prompts

COMPARED_SESSIONS = 40
MOST_STACKED_PROMPTS = 3
SEPARATOR = " · "

Stretch = tuple[int, int]


def retitle(session: ChatSession) -> None:
    """Call it while the session is `changing`."""
    if AuditEvent.sealed.filter(session_id=session.id, action=audit.Action.SESSION_RENAMED).exists():
        return
    first = session.turns.filter(removed=False).first()
    session.title_message = title_for(session, first.message) if first else None


def title_for(session: ChatSession, message: Message, *, may_be_from_prompt: bool = True) -> Message:
    if not may_be_from_prompt or not _templates_opening(session, message.text):
        return title_from(message)
    title = title_from(_joined(message, _telling_stretches(session, message)))
    others = session.owner.chat_sessions.exclude(pk=session.pk).exclude(sealed_title=None)
    taken = {other.title for other in others.defer("sealed_state").order_by("-updated_at")[:COMPARED_SESSIONS]}
    numbered = (title.text if number == 1 else f"{title.text} ({number})" for number in count(1))
    return replace(title, text=next(text for text in numbered if text not in taken))


def _templates_opening(session: ChatSession, text: str) -> list[Template]:
    """The longest first, since one prompt may be the start of another."""
    prompts = usable_prompts(session.owner).filter(opening__in=SavedPrompt.openings_of(text))
    return sorted((parse(prompt.wording.text) for prompt in prompts), key=lambda one: -sum(map(len, one.fixed)))


def _telling_stretches(session: ChatSession, message: Message) -> list[Stretch]:
    """What was typed into fields and after the prompt. The whole message, if that is nothing."""
    text, start = message.text, 0
    typed: list[Stretch] = []
    for _ in range(MOST_STACKED_PROMPTS):
        matches = (_typed_into(template, message, start) for template in _templates_opening(session, text[start:]))
        if not (found := next(filter(None, matches), None)):
            break
        in_fields, start = found
        typed += in_fields
    blocked = {message.text[span.start : span.end] for span in message.spans if span.form is not Form.REAL}
    telling = [each for each in (*typed, (start, len(text))) if text[slice(*each)].strip() not in {"", *blocked}]
    return telling or [(0, len(text))]


def _typed_into(template: Template, message: Message, start: int) -> tuple[list[Stretch], int] | None:
    """Where the fields that suggest nothing stand, and the prompt's end. None if it was reworded."""
    first, *others = (fixed.strip() for fixed in template.fixed)
    text = message.text
    start = len(text) - len(text[start:].lstrip())
    if not text.startswith(first, start):
        return None
    typed: dict[int, Stretch] = {}
    end = start + len(first)
    # Fields with only space between them cannot be told apart, and count as one.
    free: list[int] = []
    for place, (slot, fixed) in enumerate(zip(template.slots, others, strict=True), 1):
        free += [] if template.fields[slot].suggestions else [slot]
        if not fixed and place < len(others):
            continue
        found = _find_between_values(message, fixed, end) if fixed else len(text)
        if found < 0:
            return None
        if free:
            typed.setdefault(free[0], (end, found))
        end, free = found + len(fixed), []
    return list(typed.values()), end


def _find_between_values(message: Message, fixed: str, start: int) -> int:
    """The full stop after a field is not the one in the e-mail address that fills it."""
    found = message.text.find(fixed, start)
    for span in message.spans:
        if span.start < found < span.end:
            found = message.text.find(fixed, span.end)
    return found


def _joined(message: Message, stretches: list[Stretch]) -> Message:
    """Each is widened to whole values, because half a value would not be recognised as one."""
    text, spans = "", list[Span]()
    for start, end in stretches:
        piece = message.text[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        inside = [span for span in message.spans if span.start < end and span.end > start]
        if inside:
            start, end = min(start, inside[0].start), max(end, inside[-1].end)
        text += SEPARATOR * bool(text)
        spans += (
            replace(span, start=span.start - start + len(text), end=span.end - start + len(text)) for span in inside
        )
        text += message.text[start:end]
    return Message(message.role, text, tuple(spans))
