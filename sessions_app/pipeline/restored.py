"""Which values CAMP put back into a reply, and what the model had seen in their place."""

from collections.abc import Iterable, Mapping, Sequence

from engine import Conversation, Form, Message, entity_type
from sessions_app.core.markdown import Mark, render_markdown


class StandInsSent:
    """The stand-ins of one request. `conversation` is the engine as that request was made."""

    def __init__(self, conversation: Conversation, request: Iterable[Message]) -> None:
        self._conversation = conversation
        self._in_clear: set[int | None] = set()
        self._sent: dict[int | None, set[str]] = {}
        for message in request:
            for piece, span in message.pieces():
                if span and span.form is Form.REAL:
                    self._in_clear.add(span.value_id)
                elif span and span.form is Form.STAND_IN:
                    self._sent.setdefault(span.value_id, set()).add(piece)

    def restored_in(self, reply: Message) -> dict[int, str]:
        """By value, the fullest stand-in that the model saw. Empty if the model named one that it was not sent."""
        values = {span.value_id for span in reply.spans if span.value_id is not None} - self._in_clear
        return {
            value_id: max(sorted(self._seen(value_id)), key=len, default="")
            for value_id in values
            if value_id is not None and (value_id in self._sent or self._conversation.hides(value_id))
        }

    def _seen(self, value_id: int) -> set[str]:
        if value_id in self._sent:
            return self._sent[value_id]
        # A surname can be a value of its own, and have gone only as part of the full name.
        own = self._conversation.stand_in(value_id)
        return {stand_in for group in self._sent.values() for stand_in in group if own in stand_in}


def reply_html(reply: Message, restored: Mapping[int, str], unrestored: Sequence[tuple[int, int]] = ()) -> str:
    return render_markdown(reply.text, reply_marks(reply, restored, unrestored))


def reply_marks(reply: Message, restored: Mapping[int, str], unrestored: Sequence[tuple[int, int]] = ()) -> list[Mark]:
    marks = [Mark(start, end, {"class": "unrestored"}) for start, end in unrestored]
    for span in reply.spans:
        if span.form is Form.REAL and span.value_id is not None and span.value_id in restored:
            about = {"data-value": str(span.value_id), "data-group": entity_type(span.entity_type).group}
            marks.append(
                Mark(span.start, span.end, {"class": "restored", "data-seen": restored[span.value_id]} | about)
            )
    return sorted(marks, key=lambda mark: mark.start)
