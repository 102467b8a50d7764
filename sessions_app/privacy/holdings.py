"""What the sessions that an officer has ticked hold on one person."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from engine import Form, entity_type
from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession, Export, ProviderRequest
from sessions_app.oversight.officer_text import (
    Piece,
    context_place,
    message_place,
    pieces_for_officer,
    real_texts,
    replies_of,
    speaker_of,
)
from sessions_app.pipeline.exposure import as_detected, exposures

# By session id, the numbers of the values that are this person's.
Chosen = Mapping[str, Collection[int]]


def chosen_sessions(sessions: QuerySet[ChatSession], chosen: Chosen) -> list[ChatSession]:
    found = list(sessions.filter(pk__in=chosen, erased_at=None).order_by("created_at"))
    if len(found) != len(chosen):
        raise Refused("One of these sessions has been erased meanwhile, or is not in your teams. Search again.")
    return found


def values_of(sessions: Sequence[ChatSession], chosen: Chosen) -> set[str]:
    return {
        value.value
        for session in sessions
        for number, value in session.load_conversation().state.registry.values.items()
        if number in chosen[str(session.id)]
    }


def held_in(session: ChatSession, own: Collection[int]) -> dict[str, Any]:
    """The person's own values as typed. Every other value is withheld."""
    conversation, real = as_detected(session.load_conversation()), real_texts(session, None)
    requests = session.requests.filter(number__lte=session.request_count, was_sent=True)
    sent = {exposure.value_id: sorted(exposure.requests) for exposure in exposures(session).values()}

    def in_words(pieces: list[Piece]) -> str:
        return "".join(_shown(piece, own, real) for piece in pieces)

    messages = []
    for turn in session.turns.filter(index__lt=session.turn_count):
        at = turn.created_at.isoformat(timespec="seconds")
        if context := turn.context:
            text = in_words(pieces_for_officer(conversation, context, context_place(turn)))
            messages.append({"from": "Caller", "at": at, "text": text})
        text = in_words(pieces_for_officer(conversation, turn.message, message_place(turn)))
        messages.append({"from": speaker_of(turn).replace("Agent", "Support agent"), "at": at, "text": text})
        for place, reply in replies_of(turn).items():
            text = in_words(pieces_for_officer(conversation, reply.message, place, reply.findings))
            messages.append({"from": "Model", "at": at, "text": text})
    return {
        "session": str(session.id),
        "started_at": session.created_at.isoformat(timespec="seconds"),
        "way_in": session.way_in,
        "kept_for_days": session.policy.retention_days,
        "values": [
            {
                "type": entity_type(value.entity_type).label,
                "value": value.value,
                "sent_in_clear_in_requests": sent.get(number, []),
            }
            for number, value in conversation.state.registry.values.items()
            if number in own
        ],
        "requests": [
            {
                "number": request.number,
                "provider": request.provider,
                "model": request.model,
                "at": request.sent_at.isoformat(timespec="seconds"),
            }
            for request in requests
        ],
        "messages": messages,
    }


def beyond_reach(sessions: Sequence[ChatSession]) -> dict[str, Any]:
    """What an erasure of these sessions cannot take back, without values."""
    in_clear = Counter(entity_type(kind).label for session in sessions for kind in session.sent_in_clear.values())
    requests = ProviderRequest.objects.filter(session__in=sessions, was_sent=True).order_by("provider")
    exports = Export.objects.filter(sessions__in=sessions).distinct().order_by("pk")
    return {
        "sent_in_clear": dict(in_clear),
        "providers": list(requests.values_list("provider", flat=True).distinct()),
        "exports": [f"{export} of {export.created_at:%Y-%m-%d}" for export in exports],
    }


def _shown(piece: Piece, own: Collection[int], real: Mapping[str, str]) -> str:
    if piece.kind is None or piece.form is not Form.REAL:
        return piece.text
    return real[piece.reference] if piece.value_id in own else f"[{piece.kind.label} withheld]"
