"""The sessions that a data set may hold, their turns with stand-ins, and the data sets made so far."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from engine import Conversation, Message, PartKind, Role
from sessions_app.core.access import in_overseen_teams, overseen_teams
from sessions_app.core.roles import roles_of
from sessions_app.exports.fine_tuning.parts import Parts
from sessions_app.models import ChatSession, Export, Turn
from sessions_app.oversight.officer_text import marked, pieces_for_officer

_FINISHED = (Q(status=Turn.Status.DONE) | Q(kept_reply__is_whole=True)) & Q(removed=False)


def exportable(user: User, sessions: QuerySet[ChatSession]) -> QuerySet[ChatSession]:
    if not roles_of(user).compliance:
        return sessions.none()
    finished = Turn.objects.filter(_FINISHED, session=OuterRef("pk"))
    return sessions.filter(Exists(finished), in_overseen_teams(user), erased_at=None, is_test=False)


def pseudonymised_messages(session: ChatSession, conversation: Conversation) -> list[Message]:
    exchanges: list[list[Message]] = []
    parts, is_gateway = Parts(conversation), session.way_in == ChatSession.WayIn.GATEWAY
    for turn in session.turns.filter(_FINISHED):
        if (reply := turn.reply) and reply.text.strip():
            asked = [_pseudonymised(conversation, parts, each, ()) for each in _apart(turn.message)]
            # A caller's retry is a turn of its own, and its reply takes the place of the last.
            if is_gateway and exchanges and exchanges[-1][:-1] == asked:
                exchanges.pop()
            exchanges.append([*asked, _pseudonymised(conversation, parts, reply, turn.findings)])
    return [message for exchange in exchanges for message in exchange]


def data_sets(user: User) -> QuerySet[Export]:
    exports = Export.objects.all() if roles_of(user).compliance else Export.objects.none()
    if (teams := overseen_teams(user)) is not None:
        exports = exports.exclude(Exists(ChatSession.objects.filter(exports=OuterRef("pk")).exclude(team__in=teams)))
    return (
        exports.filter(kind=Export.Kind.FINE_TUNING)
        .select_related("author")
        .annotate(session_count=Count("sessions"), erased_count=Count("sessions__erased_at"))
        .order_by("-pk")
    )


def _apart(message: Message) -> list[Message]:
    """One turn holds the results of all the tools that were called together."""
    roles = (Role.TOOL if part.kind is PartKind.TOOL_RESULT else Role.USER for part in message.parts)
    return [Message.of(role, [part]) for role, part in zip(roles, message.parts, strict=True)] or [message]


def _pseudonymised(conversation: Conversation, parts: Parts, message: Message, findings: Collection[str]) -> Message:
    def change(leaf: Message) -> Message:
        texts = (
            parts.without_birth_year(piece.text) if piece.kind and piece.kind.name == "DATE_OF_BIRTH" else piece.text
            for piece in pieces_for_officer(conversation, parts.hidden_in(leaf), "export")
        )
        return Message(leaf.role, "".join(texts))

    # What a reply brought in itself may be told only by the key beside it, so it is looked for in the whole.
    return marked(conversation, message, findings).spread().changed(change)
