"""One session as its dashboard page shows it. No real value is in anything that this returns."""

from collections import Counter
from typing import Any

from engine import Conversation, Form, Graph, entity_type, shares
from sessions_app.models import AuditEvent, ChatSession, ProviderRequest, Turn
from sessions_app.oversight.exposure import exposures
from sessions_app.oversight.officer_text import (
    findings_by_position,
    message_place,
    pieces_for_officer,
    rendering_place,
    reply_place,
    vault_reference,
)
from sessions_app.pipeline.fates import fate_now, what_is_hidden
from sessions_app.policies.selectors import trigger_in_words

REVIEW_ACTIONS = (
    AuditEvent.Action.SESSION_FLAGGED,
    AuditEvent.Action.SESSION_CLEARED,
    AuditEvent.Action.NOTE_ADDED,
    AuditEvent.Action.HOLD_PLACED,
    AuditEvent.Action.HOLD_LIFTED,
)


def inspect(session: ChatSession) -> dict[str, Any]:
    conversation = session.load_conversation()
    # A turn committed since the session was read has values that this state does not know, and so could not hide.
    turns = list(session.turns.filter(index__lt=session.turn_count).prefetch_related("policy_version"))
    so_far = session.requests.filter(number__lte=session.request_count)
    requests = list(so_far.select_related("turn").prefetch_related("policy_version"))
    transcript = [_entry(conversation, turn) for turn in turns]
    blocked = Counter(
        piece.kind
        for entry in transcript
        for piece in (*entry["message"], *entry["reply"])
        if piece.form in (Form.REDACTED, Form.REDACTED_LATER)
    )
    title = session.title_message
    trigger = None if session.trigger_turn is None else turns[session.trigger_turn]
    exposed = exposures(session, conversation, requests)
    return {
        "session": session,
        "title": pieces_for_officer(conversation, title, "title") if title else [],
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
        "reviews": AuditEvent.objects.filter(session_id=session.id, action__in=REVIEW_ACTIONS).order_by("-number"),
    }


def messages_sent(request: ProviderRequest) -> list[dict[str, Any]]:
    conversation, findings = request.session.load_conversation(), findings_by_position(request.session)
    return [
        {
            "role": message.role,
            "pieces": pieces_for_officer(conversation, message, rendering_place(row), findings.get(at, ())),
        }
        for at, row in request.renderings().items()
        if (message := row.message)
    ]


def _entry(conversation: Conversation, turn: Turn) -> dict[str, Any]:
    # A reply that is still growing may end in half a value, which nothing would hide.
    reply = None if turn.status in Turn.UNFINISHED else turn.reply
    return {
        "turn": turn,
        "message": pieces_for_officer(conversation, turn.message, message_place(turn)),
        "reply": pieces_for_officer(conversation, reply, reply_place(turn), turn.findings) if reply else [],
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
        }
        for number, value in conversation.state.registry.values.items()
    ]
