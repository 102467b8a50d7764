"""One session as its dashboard page shows it. No real value is in anything that this returns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.core.paginator import Paginator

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
from sessions_app.oversight.verdict import verdict_on
from sessions_app.oversight.what_left import Explained, by_reason, what_left
from sessions_app.pipeline.exposure import as_detected
from sessions_app.pipeline.fates import fate_now, what_is_hidden
from sessions_app.policies.selectors import trigger_in_words

VAULT_ROWS = 100
REVIEW_ACTIONS = (
    AuditEvent.Action.SESSION_FLAGGED,
    AuditEvent.Action.SESSION_CLEARED,
    AuditEvent.Action.NOTE_ADDED,
    AuditEvent.Action.HOLD_PLACED,
    AuditEvent.Action.HOLD_LIFTED,
)


def inspect(session: ChatSession, vault_page: str | None = None) -> dict[str, Any]:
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
    exposed = what_left(session, conversation, turns)
    page = Paginator(list(conversation.state.registry.values), VAULT_ROWS).get_page(vault_page)
    return {
        "session": session,
        "title": pieces_for_officer(detected, title, "title") if title else [],
        "trigger_reason": trigger and trigger_in_words(conversation.state.trigger_reason, trigger),
        "growth": _growth(turns, exposed),
        "transcript": transcript,
        "requests": requests,
        "hiding": what_is_hidden(conversation.policy),
        "exposures": exposed,
        "verdict": verdict_on(session, exposed, turns, requests),
        "reasons": by_reason(exposed),
        "policy_version": session.policy.current,
        "vault": _vault(conversation, page),
        "vault_page": page,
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


def _growth(turns: list[Turn], exposed: list[Explained]) -> dict[str, Any]:
    """The graph and the score after each turn, under the policy version that the turn was screened by."""
    graph, frames = Graph(), []
    leaving: dict[int, list[str]] = defaultdict(list)
    for each in exposed:
        leaving[each.first.turn_id].append(each.kind.name)
    left: dict[str, None] = {}
    for turn in turns:
        left |= dict.fromkeys(leaving[turn.pk])
        graph.add_message(turn.types.keys(), turn.index)
        policy = turn.policy_version.parsed
        frames.append(
            {
                "turn": turn.index + 1,
                "types": list(turn.types),
                "left": list(left),
                "score": turn.score,
                "band": turn.band,
                "decision": turn.decision,
                "triggered": turn.triggered,
                "threshold": policy.threshold,
                "alpha": policy.alpha,
                "shares": [[s.entity_type, s.weight, s.degree, s.contribution] for s in shares(graph, policy)],
            }
        )
    kinds = map(entity_type, [*graph.nodes, *left])
    return {"frames": frames, "types": {kind.name: {"label": kind.label, "group": kind.group} for kind in kinds}}


def _vault(conversation: Conversation, numbers: Iterable[int]) -> list[dict[str, Any]]:
    values = {number: conversation.value(number) for number in numbers}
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
        for number, value in values.items()
    ]
