"""Text as overseers see it: stand-ins throughout, each with a reference that a reveal can fill in."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.conversation import Conversation
from engine.entities import EntityType, entity_type
from engine.messages import Form, Message
from sessions_app.models import ChatSession, Rendering, Turn
from sessions_app.models.ledger import clear_key


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    kind: EntityType | None = None
    form: Form | None = None
    # Empty unless a real value stands behind the text.
    reference: str = ""
    # In the ledger: the value that this piece gave away.
    clear_key: str | None = None


def disguised(conversation: Conversation, message: Message, place: str) -> list[Piece]:
    return [
        Piece(
            conversation.disguise_span(text, span),
            entity_type(span.entity_type),
            span.form,
            _reference(place, span.start, span.value_id) if span.form is Form.REAL else "",
            clear_key(span),
        )
        if span
        else Piece(text)
        for text, span in conversation.mark(message).pieces()
    ]


def message_place(turn: Turn) -> str:
    return f"message{turn.index}"


def reply_place(turn: Turn) -> str:
    return f"reply{turn.index}.{turn.attempt}"


def rendering_place(rendering: Rendering) -> str:
    return f"sent{rendering.position}.{rendering.since_request}"


def vault_reference(value_id: int) -> str:
    return _reference("vault", 0, value_id)


def real_texts(session: ChatSession, value_id: int | None) -> dict[str, str]:
    """By reference. Only `actions.oversight.reveal` calls this."""
    conversation = session.load_conversation()
    values = conversation.state.registry.values
    wanted = values.keys() if value_id is None else {value_id}
    texts = {vault_reference(number): values[number].value for number in wanted}
    for place, message in _stored_messages(session):
        for text, span in conversation.mark(message).pieces() if message else ():
            if span and span.form is Form.REAL and span.value_id in wanted:
                texts[_reference(place, span.start, span.value_id)] = text
    return texts


def _stored_messages(session: ChatSession) -> Iterator[tuple[str, Message | None]]:
    yield "title", session.title_message
    for turn in session.turns.all():
        yield message_place(turn), turn.message
        yield reply_place(turn), turn.reply
    for rendering in session.renderings.all():
        yield rendering_place(rendering), rendering.message


def _reference(place: str, start: int, value_id: int | None) -> str:
    return f"{place}-{start}-{value_id}"
