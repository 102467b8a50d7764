"""The title of a session that its owner has not named: the start of the first message that is still part of it."""

import re
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from engine import Message
from sessions_app import audit
from sessions_app.core.text import title_from
from sessions_app.models import AuditEvent, ChatSession


class Starter(NamedTuple):
    name: str
    hint: str
    text: str


STARTERS = (
    Starter("Draft a reply", "Paste what the customer wrote", "Draft a friendly, concise reply to this customer:\n\n"),
    Starter(
        "Summarise a case",
        "Turn a long thread into a handover",
        "Summarise this case for a colleague, with the next steps:\n\n",
    ),
    Starter(
        "See protection at work",
        "Try it on an invented customer",
        "My customer Laura Fenwick lives in Portland, Oregon, and her e-mail is laura.fenwick@example.com. "
        "Her card PIN is 6038. Write her a short apology for a late delivery.",
    ),
)
COMPARED_SESSIONS = 40

_INSTRUCTIONS = "|".join(re.escape(each.text.strip()) for each in STARTERS if each.text.strip().endswith(":"))
_LEAD_IN = re.compile(rf"(?:\s*(?:{_INSTRUCTIONS}))+\s*(?=\S)")
# Only their first words, since screening may have redacted later ones.
_OPENINGS = tuple(each.text[:24] for each in STARTERS)


def retitle(session: ChatSession) -> None:
    """Call it while the session is `changing`."""
    if AuditEvent.sealed.filter(session_id=session.id, action=audit.Action.SESSION_RENAMED).exists():
        return
    first = session.turns.filter(removed=False).first()
    session.title_message = title_for(session, first.message) if first else None


def title_for(session: ChatSession, message: Message) -> Message:
    if not message.text.lstrip().startswith(_OPENINGS):
        return title_from(message)
    title = title_from(_after_lead_in(message))
    others = session.owner.chat_sessions.exclude(pk=session.pk).exclude(sealed_title=None)
    taken = {other.title for other in others.defer("sealed_state").order_by("-updated_at")[:COMPARED_SESSIONS]}
    numbered = (title.text if number == 1 else f"{title.text} ({number})" for number in count(1))
    return replace(title, text=next(text for text in numbered if text not in taken))


def _after_lead_in(message: Message) -> Message:
    lead_in = _LEAD_IN.match(message.text)
    cut = lead_in.end() if lead_in else 0
    cut = next((span.start for span in message.spans if span.start < cut < span.end), cut)
    spans = (replace(span, start=span.start - cut, end=span.end - cut) for span in message.spans if span.start >= cut)
    return replace(message, text=message.text[cut:], spans=tuple(spans))
