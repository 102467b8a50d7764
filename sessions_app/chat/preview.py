"""What would become of a draft. It is screened as a message is, against a copy of the state that is then dropped."""

from typing import Any

from engine import Conversation, LastCheckFailed, language_names
from sessions_app.core.errors import Refused
from sessions_app.core.parts import parts_of
from sessions_app.models import ChatSession
from sessions_app.pipeline.fates import what_is_hidden
from sessions_app.pipeline.fitting import fitted
from sessions_app.pipeline.outcomes import outcome_of_sending
from sessions_app.pipeline.screening import screen_next
from sessions_app.pipeline.starting import first_state
from sessions_app.pipeline.turns import find_turn
from sessions_app.providers.budget import ContextFull
from sessions_app.providers.selectors import provider_in


def preview_next_message(
    session: ChatSession, draft: str, replaces: int | None = None, *, has_files: bool = False, seed: str = ""
) -> dict[str, Any]:
    """For a first message, the session is an unsaved one, and the `seed` is what it will be started with."""
    if replaces is not None:
        find_turn(session, replaces)
    if session.sealed_state is None:
        conversation = Conversation(session.policy.rules, first_state(session.owner, seed))
    else:
        conversation = session.load_conversation()
    state = conversation.state
    was_protected, known = state.triggered, set(state.registry.values)
    screening, is_refused, retrieved = screen_next(session, conversation, draft, replaces)
    message, passages = screening.message, retrieved.screening.message if retrieved else None
    sent = sent_passages = used = None
    if not is_refused:
        try:
            fit = fitted(conversation, provider_in(session), [], message, passages, has_files=has_files)
        except (LastCheckFailed, ContextFull) as failure:
            raise Refused(f"Nothing would be sent. {failure}") from None
        sent, used = fit.prompt.messages[-1], fit.characters_used
        if passages and fit.has_passages:
            sent, sent_passages = conversation.for_model(message), conversation.for_model(passages)
    return {
        "parts": parts_of(message),
        "fates": {} if sent is None else outcome_of_sending(conversation, sent).by_value,
        # The draft's new values have numbers only in the copy, so they cannot be shared yet.
        "known_values": sorted(known.intersection(span.value_id for span in message.spans)),
        "hiding": what_is_hidden(conversation.policy),
        "score": state.score,
        "band": state.band,
        "protection": "on" if was_protected else "starts" if state.triggered else "off",
        "unread_languages": language_names(screening.unread_languages),
        "sent": parts_of(sent) if sent else None,
        "passages": parts_of(sent_passages) if sent_passages else None,
        "characters_used": used,
    }
