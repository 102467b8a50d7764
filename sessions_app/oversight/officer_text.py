"""Text as overseers see it: stand-ins throughout, each with a reference that a reveal can fill in."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from engine import Conversation, EntityType, Form, Message, Role, Span, entity_type
from engine.detection import detect
from engine.text import gaps, merged
from sessions_app.models import ChatSession, Rendering, Turn
from sessions_app.models.ledger import clear_key, reply_position
from sessions_app.models.sessions import Reply
from sessions_app.pipeline.exposure import as_detected


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    kind: EntityType | None = None
    form: Form | None = None
    # Empty unless a real value stands behind the text.
    reference: str = ""
    # In the ledger: the value that this piece gave away.
    clear_key: str | None = None
    value_id: int | None = None


def pieces_for_officer(
    conversation: Conversation, message: Message, place: str, findings: Collection[str] = ()
) -> list[Piece]:
    """`findings` are the types of the personal data that a reply brought in itself."""
    return [
        _piece(conversation, text, span, place) if span else Piece(text)
        for text, span in marked(conversation, message, findings).pieces()
    ]


def findings_by_position(session: ChatSession) -> dict[int, Collection[str]]:
    """An old request may hold a reply that a retry has replaced since."""
    if session.way_in == ChatSession.WayIn.GATEWAY:
        # A caller may send a reply back at any position.
        found = set[str]().union(*session.turns.values_list("findings", flat=True))
        return dict.fromkeys(session.renderings.values_list("position", flat=True), found)
    return {
        reply_position(turn.index): set(turn.findings).union(*(other.findings for other in turn.other_replies))
        for turn in session.turns.only("session", "index", "findings", "sealed_other_replies")
    }


def replies_of(turn: Turn) -> dict[str, Reply]:
    """By place. The reply that stands, if there is one, comes last."""
    replies = {f"other{turn.index}.{number}": reply for number, reply in enumerate(turn.other_replies)}
    return replies | ({reply_place(turn): Reply(reply, turn.findings)} if (reply := turn.settled_reply) else {})


def speaker_of(turn: Turn) -> str:
    if turn.session.way_in == ChatSession.WayIn.CHAT:
        return "Agent"
    return "Tool" if turn.message.role is Role.TOOL else "Caller"


def message_place(turn: Turn) -> str:
    return f"message{turn.index}"


def context_place(turn: Turn) -> str:
    return f"context{turn.index}"


def reply_place(turn: Turn) -> str:
    return f"reply{turn.index}.{turn.attempt}.{len(turn.other_replies)}"


def rendering_place(rendering: Rendering) -> str:
    return f"sent{rendering.position}.{rendering.since_request}"


def vault_reference(value_id: int) -> str:
    return _reference("vault", 0, value_id)


def real_texts(session: ChatSession, value_id: int | None) -> dict[str, str]:
    """By reference. Only `actions.reveal` calls this."""
    conversation = as_detected(session.load_conversation())
    values = conversation.state.registry.values
    wanted = values.keys() if value_id is None else {value_id}
    texts = {vault_reference(number): values[number].value for number in wanted}
    for place, message, findings in _stored_messages(session):
        for text, span in marked(conversation, message, findings).pieces() if message else ():
            if span and span.form is Form.REAL and value_id in (None, span.value_id):
                texts[_reference(place, span.start, span.value_id)] = text
    return texts


def _piece(conversation: Conversation, text: str, span: Span, place: str) -> Piece:
    kind = entity_type(span.entity_type)
    reference = _reference(place, span.start, span.value_id) if span.form is Form.REAL else ""
    if reference and span.value_id is None:
        # A finding came from the provider, so it has no stand-in and gave nothing away.
        return Piece(f"[{kind.name}]", kind, span.form, reference)
    return Piece(conversation.stand_in_at(text, span), kind, span.form, reference, clear_key(span), span.value_id)


def marked(conversation: Conversation, message: Message, findings: Collection[str]) -> Message:
    """Findings are stored as counts, so they are detected again, in the few replies that have any."""
    message, policy = conversation.for_agent(message), conversation.policy
    if not findings:
        return message
    detected = detect(
        message.text, patterns=policy.patterns, min_confidence=policy.min_confidence, blocked=policy.blocked_types
    )
    found = [
        Span(max(start, entity.start), min(end, entity.end), entity.entity_type, Form.REAL)
        for entity in merged([entity for entity in detected if entity.entity_type in findings])
        for start, end in gaps(0, len(message.text), message.spans)
        if start < entity.end and entity.start < end
    ]
    return replace(message, spans=tuple(sorted([*message.spans, *found], key=lambda span: span.start)))


def _stored_messages(session: ChatSession) -> Iterator[tuple[str, Message | None, Collection[str]]]:
    yield "title", session.title_message, ()
    for turn in session.turns.all():
        yield message_place(turn), turn.message, ()
        yield context_place(turn), turn.context, ()
        for place, reply in replies_of(turn).items():
            yield place, reply.message, reply.findings
    findings = findings_by_position(session)
    for rendering in session.renderings.all():
        yield rendering_place(rendering), rendering.message, findings.get(rendering.position, ())


def _reference(place: str, start: int, value_id: int | None) -> str:
    return f"{place}-{start}-{value_id}"
