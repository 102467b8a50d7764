"""What would become of a draft. It is screened against a copy of the session's state, which is then dropped."""

from collections.abc import Sequence
from typing import Any

from engine import Conversation, Decision, LastCheckFailed, Message, SessionState
from sessions_app.chat.outcomes import outcome_if_sent
from sessions_app.core.errors import Refused
from sessions_app.core.parts import parts_of
from sessions_app.models import ChatSession, Policy
from sessions_app.pipeline.fates import what_is_hidden
from sessions_app.pipeline.screening import before_policy_edit, recent_texts

LONGEST_DRAFT = 10_000


def preview_first_message(policy: Policy, draft: str) -> dict[str, Any]:
    # A fixed seed, so that stand-ins do not change with every key.
    return _preview(Conversation(policy.rules, SessionState(secret="0" * 64)), draft, 0, ())


def preview_next_message(session: ChatSession, draft: str) -> dict[str, Any]:
    if session.sealed_state is None:
        return preview_first_message(session.policy, draft)
    return _preview(
        session.load_conversation(), draft, session.turn_count, recent_texts(session), before_policy_edit(session)
    )


def _preview(
    conversation: Conversation, draft: str, index: int, previous: Sequence[str], earlier: Sequence[Message] = ()
) -> dict[str, Any]:
    if len(draft) > LONGEST_DRAFT:
        raise Refused(f"A preview takes up to {LONGEST_DRAFT:,} characters. A longer draft is screened when sent.")
    was_protected = conversation.state.triggered
    known = set(conversation.state.registry.values)
    screening = conversation.screen(draft, index, previous, earlier=earlier)
    refused = screening.decision is Decision.BLOCK and conversation.policy.refuse_blocked
    try:
        sent = None if refused else parts_of(conversation.protect([screening.message]).messages[-1])
    except LastCheckFailed as failure:
        raise Refused(f"Nothing would be sent. {failure}") from None
    return {
        "parts": parts_of(screening.message),
        "fates": {} if refused else outcome_if_sent(conversation, screening.message).by_value,
        # The draft's new values have numbers only in the copy, so they cannot be shared yet.
        "known_values": sorted(known.intersection(span.value_id for span in screening.message.spans)),
        "hiding": what_is_hidden(conversation.policy),
        "score": screening.score,
        "band": screening.band,
        "protection": "on" if was_protected else "starts" if screening.triggered else "off",
        "sent": sent,
    }
