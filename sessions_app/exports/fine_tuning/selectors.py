"""The sessions that a data set may hold, their turns with stand-ins, and the data sets made so far."""

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from engine import Conversation, Message
from sessions_app.core.roles import roles_of
from sessions_app.exports.fine_tuning.parts import Parts
from sessions_app.models import ChatSession, Export, Turn
from sessions_app.oversight.officer_text import marked, pieces_for_officer

_FINISHED = (Q(status=Turn.Status.DONE) | Q(kept_reply__is_whole=True)) & Q(removed=False)


def exportable(user: User, sessions: QuerySet[ChatSession]) -> QuerySet[ChatSession]:
    if not roles_of(user).compliance:
        return sessions.none()
    finished = Turn.objects.filter(_FINISHED, session=OuterRef("pk"))
    return sessions.filter(Exists(finished), erased_at=None, is_test=False)


def pseudonymised_messages(session: ChatSession, conversation: Conversation) -> list[dict[str, str]]:
    messages, parts = [], Parts(conversation)
    for turn in session.turns.filter(_FINISHED):
        if (reply := turn.reply) and reply.text.strip():
            found = marked(conversation, turn.message, ()), marked(conversation, reply, turn.findings)
            messages += [_entry(conversation, parts, message) for message in found]
    return messages


def data_sets(user: User) -> QuerySet[Export]:
    exports = Export.objects.all() if roles_of(user).compliance else Export.objects.none()
    return (
        exports.filter(kind=Export.Kind.FINE_TUNING)
        .select_related("author")
        .annotate(session_count=Count("sessions"), erased_count=Count("sessions__erased_at"))
        .order_by("-pk")
    )


def _entry(conversation: Conversation, parts: Parts, message: Message) -> dict[str, str]:
    texts = (
        parts.without_birth_year(piece.text) if piece.kind and piece.kind.name == "DATE_OF_BIRTH" else piece.text
        for piece in pieces_for_officer(conversation, parts.hidden_in(message), "export")
    )
    return {"role": message.role.value, "content": "".join(texts)}
