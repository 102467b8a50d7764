"""What would become of a draft. It is screened as a message is, against a copy of the state that is then dropped."""

from typing import Any

from django.contrib.auth.models import User

from engine import Conversation, LastCheckFailed, SessionState, language_names
from sessions_app.core.errors import Refused
from sessions_app.core.parts import parts_of
from sessions_app.models import ChatSession, Policy
from sessions_app.pipeline.fates import what_is_hidden
from sessions_app.pipeline.outcomes import outcome_if_sent
from sessions_app.pipeline.screening import screen_next
from sessions_app.pipeline.turns import find_turn


def preview_first_message(owner: User, policy: Policy, draft: str) -> dict[str, Any]:
    return preview_next_message(ChatSession(owner=owner, policy=policy), draft)


def preview_next_message(session: ChatSession, draft: str, replaces: int | None = None) -> dict[str, Any]:
    if replaces is not None:
        find_turn(session, replaces)
    if session.sealed_state is None:
        # A fixed seed, so that stand-ins do not change with every key.
        conversation = Conversation(session.policy.rules, SessionState(secret="0" * 64))
    else:
        conversation = session.load_conversation()
    state = conversation.state
    was_protected, known = state.triggered, set(state.registry.values)
    screening, is_refused, retrieved = screen_next(session, conversation, draft, replaces)
    messages = [screening.message, retrieved.screening.message] if retrieved else [screening.message]
    try:
        sent = [] if is_refused else [parts_of(each) for each in conversation.protect(messages).messages[1:]]
    except LastCheckFailed as failure:
        raise Refused(f"Nothing would be sent. {failure}") from None
    return {
        "parts": parts_of(screening.message),
        "fates": {} if is_refused else outcome_if_sent(conversation, screening.message).by_value,
        # The draft's new values have numbers only in the copy, so they cannot be shared yet.
        "known_values": sorted(known.intersection(span.value_id for span in screening.message.spans)),
        "hiding": what_is_hidden(conversation.policy),
        "score": state.score,
        "band": state.band,
        "protection": "on" if was_protected else "starts" if state.triggered else "off",
        "unread_languages": language_names(screening.unread_languages),
        "sent": sent[0] if sent else None,
        "passages": sent[1] if retrieved else None,
    }
