"""One session as its dashboard page shows it. No real value is in anything that this returns."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from engine import Conversation, Form, Graph, PartKind, entity_type, shares
from sessions_app.models import AuditEvent, ChatSession, ProviderRequest, Turn
from sessions_app.oversight.officer_text import (
    context_place,
    findings_by_position,
    message_place,
    pieces_for_officer,
    rendering_place,
    replies_of,
    reply_place,
    speaker_of,
    vault_reference,
)
from sessions_app.pipeline.exposure import Exposure, as_detected, exposures
from sessions_app.pipeline.fates import Fate, fate_now, what_is_hidden, why_in_clear
from sessions_app.policies.selectors import trigger_in_words

REVIEW_ACTIONS = (
    AuditEvent.Action.SESSION_FLAGGED,
    AuditEvent.Action.SESSION_CLEARED,
    AuditEvent.Action.NOTE_ADDED,
    AuditEvent.Action.HOLD_PLACED,
    AuditEvent.Action.HOLD_LIFTED,
)


@dataclass(kw_only=True)
class Explained(Exposure):
    stand_in: str
    reference: str
    was_shared: bool
    # The policy meant it to go, in every request that carried it.
    was_kept: bool
    was_lifted: bool


def inspect(session: ChatSession) -> dict[str, Any]:
    conversation = session.load_conversation()
    detected = as_detected(conversation)
    # A turn committed since the session was read has values that this state does not know, and so could not hide.
    turns = list(session.turns.filter(index__lt=session.turn_count).prefetch_related("policy_version"))
    so_far = session.requests.filter(number__lte=session.request_count)
    requests = list(so_far.select_related("turn").prefetch_related("policy_version"))
    transcript = [_entry(detected, turn) for turn in turns]
    blocked = Counter(
        piece.kind
        for entry in transcript
        for piece in (*entry["context"], *entry["message"], *entry["reply"])
        if piece.form in (Form.REDACTED, Form.REDACTED_LATER)
    )
    title = session.title_message
    trigger = None if session.trigger_turn is None else turns[session.trigger_turn]
    exposed = [_explained(conversation, exposure) for exposure in exposures(session).values()]
    return {
        "session": session,
        "title": pieces_for_officer(detected, title, "title") if title else [],
        "trigger_reason": trigger and trigger_in_words(conversation.state.trigger_reason, trigger),
        "growth": _growth(turns),
        "transcript": transcript,
        "requests": requests,
        "hiding": what_is_hidden(conversation.policy),
        "exposures": exposed,
        "kept_count": sum(exposure.was_kept for exposure in exposed),
        "shared_count": sum(exposure.was_shared for exposure in exposed),
        # Blocked values are told apart by type alone, so one entry may stand for several.
        "at_least": any(exposure.value_id is None for exposure in exposed),
        "vault": _vault(conversation),
        "blocked": sorted(blocked.items(), key=lambda item: item[0].label),
        "blocked_by": sorted((entity_type(kind).label, name) for kind, name in conversation.state.registry.blocked_by),
        "reviews": AuditEvent.sealed.filter(session_id=session.id, action__in=REVIEW_ACTIONS).order_by("-number"),
    }


def messages_sent(request: ProviderRequest) -> list[dict[str, Any]]:
    conversation, findings = as_detected(request.session.load_conversation()), findings_by_position(request.session)
    return [
        {
            "role": "settings" if message.parts and message.parts[0].kind is PartKind.SETTINGS else message.role,
            "pieces": pieces_for_officer(conversation, message, rendering_place(row), findings.get(at, ())),
        }
        for at, row in request.renderings().items()
        if (message := row.message)
    ]


def _explained(conversation: Conversation, exposure: Exposure) -> Explained:
    number = exposure.value_id
    reasons = {
        why_in_clear(number, conversation, request.policy_version.parsed, request.shared_values)
        for request in exposure.requests.values()
    }
    is_known = number in conversation.state.registry.values
    return Explained(
        **vars(exposure),
        stand_in=conversation.stand_in(number) if number and is_known else "",
        reference=vault_reference(number) if number and is_known else "",
        was_shared=Fate.SHARED in reasons,
        was_kept=reasons == {Fate.KEPT},
        was_lifted=number in conversation.state.lifted.values(),
    )


def _entry(conversation: Conversation, turn: Turn) -> dict[str, Any]:
    replies = {
        place: pieces_for_officer(conversation, reply.message, place, reply.findings)
        for place, reply in replies_of(turn).items()
    }
    return {
        "turn": turn,
        "context": pieces_for_officer(conversation, context, context_place(turn)) if (context := turn.context) else [],
        "speaker": speaker_of(turn),
        "message": pieces_for_officer(conversation, turn.message, message_place(turn)),
        "reply": replies.pop(reply_place(turn), []),
        "other_replies": list(replies.values()),
        "findings": [(entity_type(name), count) for name, count in turn.findings.items()],
    }


def _growth(turns: list[Turn]) -> dict[str, Any]:
    """The graph and the score after each turn, under the policy version that the turn was screened by."""
    graph, frames = Graph(), []
    for turn in turns:
        graph.add_message(turn.types.keys(), turn.index)
        policy = turn.policy_version.parsed
        frames.append(
            {
                "turn": turn.index + 1,
                "types": list(turn.types),
                "score": turn.score,
                "band": turn.band,
                "decision": turn.decision,
                "triggered": turn.triggered,
                "threshold": policy.threshold,
                "alpha": policy.alpha,
                "shares": [[s.entity_type, s.weight, s.degree, s.contribution] for s in shares(graph, policy)],
            }
        )
    kinds = map(entity_type, graph.nodes)
    return {"frames": frames, "types": {kind.name: {"label": kind.label, "group": kind.group} for kind in kinds}}


def _vault(conversation: Conversation) -> list[dict[str, Any]]:
    return [
        {
            "id": number,
            "kind": entity_type(value.entity_type),
            "stand_in": conversation.stand_in(number),
            "fate": fate_now(conversation, number),
            "reference": vault_reference(number),
            "first_turn": None if value.first_turn is None else value.first_turn + 1,
            "count": value.count,
            "recognizer": value.recognizer,
        }
        for number, value in conversation.state.registry.values.items()
    ]
