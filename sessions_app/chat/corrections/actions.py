"""An agent overrules detection in one session, and an admin makes a rule of what recurs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from engine import CannotCorrect, Conversation, Message
from engine.text import key_of
from sessions_app import audit
from sessions_app.approvals import Act, Kind, approved, teams_of
from sessions_app.chat.corrections.selectors import correction_digests
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.reasons import masked
from sessions_app.core.text import storable
from sessions_app.models import AuditEvent, ChatSession, Correction, Policy, Turn
from sessions_app.pipeline import alerts, changes, exposure
from sessions_app.pipeline.person_index import index_values
from sessions_app.pipeline.redaction import redact_stored_text
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of


def hide_value(session_id: UUID, text: str, kind: str) -> None:
    def attempt(read: ChatSession) -> None:
        conversation = read.load_conversation()
        known = set(conversation.state.registry.values)
        written, value_id = conversation.hide(storable(text), kind, history_of(read))
        with correcting(read, conversation) as session:
            index_values(session, conversation.state, known)
            if value_id is not None:
                _note(session, Correction.Kind.HIDDEN, kind, value_id, written)
                exposure.look_back(session)
            elif session.on_hold:
                raise Refused(
                    "This type would be removed for good, and this session's text must be kept. "
                    "Hide it as a type that is not blocked: the model will not see it either way."
                )
            # A short secret is known only now, so a reply that is under way could store it again.
            elif session.turns.filter(status=Turn.Status.ANSWERING).exists():
                raise Refused("A reply is being written. Wait for it or stop it, then hide this again.")
            else:
                session.corrections.filter(digest=_digest(written)).delete()
                redact_stored_text(session, conversation)
            _mark_again(session, conversation)
            audit.record(audit.Action.VALUE_HIDDEN, read.owner, read.id, type=kind, blocked=value_id is None)

    until_done(session_id, attempt)


def lift_detection(session_id: UUID, value_id: int, text: str) -> None:
    def attempt(read: ChatSession) -> None:
        conversation = read.load_conversation()
        conversation.lift(value_id, written := storable(text).strip())
        kind = conversation.value(value_id).entity_type
        with correcting(read, conversation) as session:
            _note(session, Correction.Kind.LIFTED, kind, value_id, written)
            _mark_again(session, conversation)
            audit.record(audit.Action.DETECTION_LIFTED, read.owner, read.id, type=kind)

    until_done(session_id, attempt)


def protect_now(session_id: UUID) -> None:
    def attempt(read: ChatSession) -> None:
        if read.triggered:
            return
        if not read.turn_count:
            raise Refused("This session has no message to protect yet.")
        conversation = read.load_conversation()
        conversation.trigger(last := read.turn_count - 1)
        with correcting(read, conversation) as session:
            changes.save_turn(session.turns.get(index=last))
            audit.record(audit.Action.PROTECTED_BY_HAND, read.owner, read.id, turn=last + 1)
            events.refresh_dashboard(session.team_id)

    until_done(session_id, attempt)


def reveal_correction(admin: User, correction: Correction, reason: str) -> str:
    text = correction.text
    reason = masked(masked(reason, about=[text]), correction.session)
    details = {"correction": correction.pk, "type": correction.entity_type, "reason": reason}
    sessions, summary = [correction.session], "Reveal a value that an agent corrected"
    act = Act(Kind.CORRECTION, {"correction": correction.pk}, teams_of(sessions), summary, reason, sessions)
    with approved(admin, act) as approval:
        audit.record(audit.Action.VALUE_REVEALED, admin, correction.session_id, **details, **approval)
    alerts.check_reveals(admin)
    return text


@transaction.atomic
def add_to_policy(admin: User, correction: Correction, policy: Policy) -> None:
    """What agents hid becomes a term always hidden, and what they lifted a term never hidden."""
    reveals = AuditEvent.sealed.filter(action=audit.Action.VALUE_REVEALED, session_id=correction.session_id)
    if not reveals.filter(actor=admin.username, details__correction=correction.pk).exists():
        raise Refused("Reveal the value first, so that you know what you are adding.")
    draft, text = draft_of(policy), correction.text
    rules = draft.rules
    for name, terms in (("always", rules.always_hidden), ("never", rules.never_hidden)):
        if key_of(text) in map(key_of, terms):
            raise Refused(f"{policy.name} already has this among its terms {name} hidden.")
    if correction.kind == Correction.Kind.HIDDEN:
        rules = replace(rules, always_hidden=(*rules.always_hidden, text))
    else:
        rules = replace(rules, never_hidden=(*rules.never_hidden, text))
    save_policy(admin, policy.pk, replace(draft, rules=rules), policy.current.number, "Added a term from a correction")


def until_done(session_id: UUID, attempt: Callable[[ChatSession], None]) -> None:
    try:
        while True:
            with suppress(changes.Overtaken):
                return attempt(changes.load(session_id))
    except CannotCorrect as refusal:
        raise Refused(str(refusal)) from None


@contextmanager
def correcting(read: ChatSession, conversation: Conversation) -> Iterator[ChatSession]:
    shared_or_taken_back = read.load_conversation().state.shared ^ conversation.state.shared
    with changes.changing(read.id, based_on=read.revision) as session:
        session.keep_state(conversation.state)
        yield session
        # Pages show on each message whether its values are shared.
        for turn in session.turns.all() if shared_or_taken_back else ():
            if any(span.value_id in shared_or_taken_back for span in turn.message.spans):
                changes.save_turn(turn, "revision")


def history_of(session: ChatSession) -> list[Message]:
    return [
        message
        for turn in session.turns.all()
        for message in (turn.message, turn.reply, *(other.message for other in turn.other_replies))
        if message
    ]


def _mark_again(session: ChatSession, conversation: Conversation) -> None:
    for turn in session.turns.all():
        message, reply = turn.message, turn.reply
        marked = conversation.find_values(message), reply and conversation.find_values(reply)
        if marked != (message, reply):
            turn.message, turn.reply = marked
            changes.save_turn(turn, "sealed_message", "sealed_reply")


def _note(session: ChatSession, kind: Correction.Kind, entity_type: str, value_id: int, text: str) -> None:
    correction = Correction(
        session=session, kind=kind, entity_type=entity_type, value_id=value_id, digest=_digest(text)
    )
    correction.text = text
    correction.save()


def _digest(text: str) -> str:
    return correction_digests([text])[0]
