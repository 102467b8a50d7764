"""An agent lets the model have one hidden value, and takes that back."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from engine import CannotCorrect, Conversation, Value, entity_type
from sessions_app import audit
from sessions_app.chat.corrections.actions import correcting, history_of, until_done
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession, Correction
from sessions_app.pipeline import alerts
from sessions_app.pipeline.fates import fate_now
from sessions_app.pipeline.turns import require_usable_policy


def value_standing(session: ChatSession, value_id: int) -> dict[str, Any]:
    """What the next request would do with one value, and what its owner may change about that."""
    conversation = session.load_conversation()
    value = _value(session, conversation, value_id)
    return {
        "text": value.value,
        "label": entity_type(value.entity_type).label,
        "fate": fate_now(conversation, value_id),
        "stand_in": conversation.stand_in(value_id),
        "is_shared": value_id in conversation.state.shared,
        "has_left": str(value_id) in session.sent_in_clear,
        "why_not_share": conversation.why_not_share(value_id),
    }


def share_value(session_id: UUID, value_id: int) -> None:
    """Nothing leaves here. The ledger counts the value when a request carries it."""

    def attempt(read: ChatSession) -> None:
        require_usable_policy(read)
        conversation = read.load_conversation()
        if reason := conversation.why_not_share(value_id):
            raise Refused(reason)
        value = _value(read, conversation, value_id)
        if value_id in conversation.state.shared:
            return
        if not conversation.hides(value_id):
            raise Refused("The model gets this value as typed already.")
        conversation.share(value_id)
        with correcting(read, conversation) as session:
            if session.review == ChatSession.Review.CLEARED:
                session.review = ChatSession.Review.UNREVIEWED
            _report(audit.Action.VALUE_SHARED, read, value)
            alerts.check_shares(read.owner)

    until_done(session_id, attempt)


def stop_sharing(session_id: UUID, value_id: int) -> None:
    def attempt(read: ChatSession) -> None:
        conversation = read.load_conversation()
        value = _value(read, conversation, value_id)
        if value_id not in (shared := conversation.state.shared):
            return
        conversation.stop_sharing(value_id)
        # What the agent had hidden by hand has no rule of the policy to fall back on.
        taken_back = shared - conversation.state.shared
        for earlier in read.corrections.filter(kind=Correction.Kind.HIDDEN, value_id__in=taken_back):
            with suppress(CannotCorrect):
                conversation.hide(earlier.text, earlier.entity_type, history_of(read))
        with correcting(read, conversation):
            _report(audit.Action.SHARING_STOPPED, read, value)

    until_done(session_id, attempt)


def _value(session: ChatSession, conversation: Conversation, value_id: int) -> Value:
    # The registry also holds values from team articles, which may no longer be open to the agent.
    on_the_page = (span.value_id for message in history_of(session) for span in message.spans)
    if value_id not in conversation.state.registry.values or value_id not in on_the_page:
        raise Refused("No message or reply in this session holds that value.")
    return conversation.value(value_id)


def _report(action: audit.Action, session: ChatSession, value: Value) -> None:
    audit.record(action, session.owner, session.id, type=value.entity_type)
    events.refresh_dashboard(session.team_id)
