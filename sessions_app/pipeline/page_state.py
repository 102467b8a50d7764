"""The `state` frame of the chat's socket: a session, and some of its turns, as its owner's page shows them."""

import json
from typing import Any

from django.db import transaction
from django.urls import reverse

from engine import ALWAYS_BLOCKED, Conversation, Form, Message, Role, Span, TriggerReason, entity_type
from sessions_app.core import events
from sessions_app.core.parts import Part, part_of
from sessions_app.knowledge.selectors import readable_articles
from sessions_app.models import ChatSession, Key, ProviderRequest, Turn
from sessions_app.models.ledger import message_position
from sessions_app.models.sessions import Reply
from sessions_app.pipeline.attempts import Attempt, attempts_of
from sessions_app.pipeline.exposure import Exposure, exposures
from sessions_app.pipeline.fates import hidden_under, shared_now, what_is_hidden
from sessions_app.pipeline.outcomes import Outcome, outcomes_of
from sessions_app.pipeline.restored import reply_html
from sessions_app.policies.selectors import trigger_in_words


def state_of(session: ChatSession, turns: list[Turn]) -> dict[str, Any]:
    if not turns:
        return _frame(session, [])
    conversation = session.load_conversation()
    outcomes, shared = outcomes_of(session, conversation, turns), shared_now(conversation)
    return _frame(session, [_turn(turn, conversation, outcomes[turn.index], shared) for turn in turns])


def push(turn: Turn, conversation: Conversation, outcome: Outcome) -> None:
    """Tell the pages of a revision that changed this one turn, with the frame that they would otherwise fetch."""
    session = turn.session
    event = {"type": "session.changed", "revision": session.revision}
    if session.way_in != ChatSession.WayIn.CHAT:
        events.publish_on_commit(events.session_group(session.id), event)
        return

    def publish() -> None:
        try:
            frame = _frame(session, [_turn(turn, conversation, outcome, shared_now(conversation))])
            event["sealed_state"] = Key.cipher(Key.Purpose.TRANSIT).seal(frame, f"state {session.id}")
        finally:
            events.publish(events.session_group(session.id), event)

    transaction.on_commit(publish, robust=True)


def _frame(session: ChatSession, turns: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "type": "state",
        "revision": session.revision,
        "session": {
            "title": session.title,
            "score": session.score,
            "band": session.band,
            "exposure_band": session.exposure_band,
            "threshold": session.policy.threshold,
            "triggered": session.triggered,
            "hiding": hidden_under(json.dumps(session.policy.current.rules)),
        },
        "turns": turns,
    }


def _sources(turn: Turn) -> list[dict[str, str]]:
    ids = turn.kept_reply["article_ids"] if turn.kept_reply else turn.article_ids
    articles = readable_articles(turn.session.owner).filter(pk__in=ids) if ids else ()
    return [{"title": article.title, "url": reverse("article", args=[article.pk])} for article in articles]


def _types_in(passages: Message | None) -> list[str]:
    spans = passages.spans if passages else ()
    return list(dict.fromkeys(entity_type(span.entity_type).label for span in spans if span.value_id is not None))


def _reply(attempt: Attempt, conversation: Conversation) -> dict[str, Any]:
    message, findings, _, restored, is_cut_short = attempt.reply
    text, policy = message.text, conversation.policy
    unrestored = conversation.unrestored(message) if text else []
    return {
        "reply_text": text,
        "reply_html": reply_html(message, dict(restored), unrestored) if text else "",
        "model": attempt.model,
        "is_cut_short": is_cut_short,
        "has_restored": bool(restored),
        "unrestored": list(dict.fromkeys(text[start:end] for start, end in unrestored)),
        "redactions": sorted(mark for mark in set(map(policy.redaction, policy.blocked_types)) if mark in text),
        "findings": [
            {"label": entity_type(name).label, "count": count, "blocked": name in ALWAYS_BLOCKED}
            for name, count in findings.items()
        ],
    }


def _turn(turn: Turn, conversation: Conversation, outcome: Outcome, shared: list[int]) -> dict[str, Any]:
    attempts = attempts_of(turn, outcome.models)
    current = next((attempt for attempt in attempts if attempt.is_current), None)
    starts_protection = turn.index == turn.session.trigger_turn
    sources = _sources(turn) if turn.request_count else []
    return {
        "index": turn.index,
        "id": str(turn.client_id),
        "revision": turn.revision,
        "parts": outcome.parts(turn.message, shared),
        "fates": sorted(outcome.fates),
        "hidden_on_retry": outcome.hidden_on_retry,
        "decision": turn.decision,
        "score": turn.score,
        "band": turn.band,
        "triggered": turn.triggered,
        "has_hidden_terms": turn.has_hidden_terms,
        "removed": turn.removed,
        "status": turn.status,
        "attempt": turn.attempt,
        **_reply(current or Attempt(Reply(Message(Role.ASSISTANT, ""), turn.findings), None, True), conversation),
        "is_earlier_reply": bool(turn.kept_reply),
        "other_replies": [_reply(attempt, conversation) for attempt in attempts if attempt is not current],
        # How many of those came before the reply.
        "reply_place": attempts.index(current) if current else len(attempts),
        "error": turn.error,
        "can_retry": turn.can_retry,
        "requests": turn.request_count,
        "omitted_turns": turn.omitted_turns,
        "unread_languages": turn.unread_language_names,
        "has_files": turn.has_files,
        "characters_used": turn.characters_used,
        "sources": sources,
        "source_types": _types_in(turn.passages) if sources else [],
        "protection_started": _protection_notice(turn, conversation) if starts_protection else None,
    }


def _protection_notice(turn: Turn, conversation: Conversation) -> dict[str, Any]:
    """Why protection started, and the values that earlier requests had carried in clear."""
    by_hand = conversation.state.trigger_reason is TriggerReason.BY_HAND

    def is_earlier(request: ProviderRequest) -> bool:
        # By hand, protection came after the turn, whose own request had left by then.
        return request.last_position <= message_position(turn.index) if by_hand else request.sent_at <= turn.created_at

    def part(exposure: Exposure) -> Part:
        kind, value = exposure.kind.name, conversation.state.registry.values.get(exposure.value_id or 0)
        text, form = (value.value, Form.REAL) if value else (conversation.policy.redaction(kind), Form.REDACTED_LATER)
        return part_of(text, Span(0, len(text), kind, form, exposure.value_id))

    left = exposures(turn.session) if turn.index or by_hand else {}
    sent = [part(exposure) for exposure in left.values() if is_earlier(exposure.first)]
    reason = trigger_in_words(conversation.state.trigger_reason, turn)
    hiding = what_is_hidden(turn.policy_version.parsed)
    return {"reason": reason, "by_hand": by_hand, "already_sent": sent, "hiding": hiding}
