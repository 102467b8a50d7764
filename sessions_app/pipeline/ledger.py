"""The door to the provider: a prompt exists for sending only once its ledger row is committed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.db import transaction

from engine import (
    Conversation,
    Form,
    LastCheckFailed,
    Message,
    ProtectedPrompt,
    ScreenedCall,
    SessionState,
    entity_type,
)
from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.core.leases import TURNS
from sessions_app.knowledge.retrieval import may_still_read
from sessions_app.knowledge.selectors import teams_of_articles
from sessions_app.models import ChatSession, ProviderRequest, Rendering, Turn
from sessions_app.models.ledger import SYSTEM_POSITION, message_position, turn_at, values_in_clear
from sessions_app.pipeline import alerts, changes, exposure, memory, page_state
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.fates import shared_now
from sessions_app.pipeline.fitting import fitted
from sessions_app.pipeline.history import Held, history_before, past_of
from sessions_app.pipeline.learning import apply_what_was_learnt
from sessions_app.pipeline.outcomes import outcome_of_sending
from sessions_app.providers import Provider, ProviderError
from sessions_app.providers.budget import ContextFull


class StoppedBeforeSending(Exception):
    """The agent stopped or removed the turn in time, so no request is made."""


def record_request(claim: Claim, provider: Provider) -> tuple[ProtectedPrompt, Conversation]:
    """Takes the claim too, if that is still to do."""
    provider.prepare()
    return claim.retrying(lambda turn: _protect_and_record(turn, claim, provider))


def _protect_and_record(turn: Turn, claim: Claim, provider: Provider) -> tuple[ProtectedPrompt, Conversation]:
    if turn.removed or turn.stop_requested:
        raise StoppedBeforeSending
    read, kept = turn.session, memory.of(turn.session)
    earlier, held = past_of(read, turn.index)
    history, team_ids = history_before(turn, earlier)
    positions = [*history, message_position(claim.index)]
    conversation = kept.conversation(read)
    before = conversation.state.snapshot()
    try:
        prompt = _protect(conversation, list(history.values()), turn, provider)
    except LastCheckFailed as failure:
        claim.take()
        number = None if failure.position is None else turn_at(positions[failure.position]) + 1
        found = _report(failure, read, number)
        if number is None:
            raise Refused(f"{found} the policy's system prompt. Tell an admin.") from None
        raise Refused(f"{found} message {number} or its reply. Remove that message, then retry.") from None

    sent = dict(zip([SYSTEM_POSITION, *positions[prompt.dropped :]], map(_as_sent, prompt.messages), strict=True))
    turn.omitted_turns = len({turn_at(position) for position in positions[: prompt.dropped]})
    if turn.article_ids:
        team_ids |= teams_of_articles(turn.article_ids)
    else:
        turn.passages = None
    turn.team_ids = sorted(team_ids)

    with _recording(turn, claim, provider, sent, held, conversation, before) as has_learnt:
        is_plain = turn.request_count == 1 and not has_learnt
        outcome = outcome_of_sending(conversation, sent[positions[-1]]) if is_plain else None
        if outcome:
            outcome.models[turn.session.request_count] = provider.model
            page_state.push(turn, conversation, outcome)
        else:
            changes.tell_pages(read.id, turn.session.revision)
    claim.outcome = outcome
    return prompt, conversation


def record_call(claim: Claim, provider: Provider, call: ScreenedCall) -> tuple[ProtectedPrompt, Conversation]:
    """For a history that the caller keeps. Its settings take the system prompt's position, and its messages follow."""

    def protect_and_record(turn: Turn) -> tuple[ProtectedPrompt, Conversation]:
        if turn.stop_requested:
            raise StoppedBeforeSending
        kept = memory.of(turn.session)
        conversation = kept.conversation(turn.session)
        before = conversation.state.snapshot()
        try:
            prompt = conversation.protect_call(call.messages, call.settings, memo=kept.requests)
        except LastCheckFailed as failure:
            place = "the settings" if failure.position is None else f"messages[{failure.position}]"
            raise Refused(f"{_report(failure, turn.session, turn.index + 1)} {place}. Tell an admin.") from None
        if reason := provider.why_not(prompt):
            raise ProviderError("unsupported", reason, nothing_sent=True)
        _require_room(provider, prompt)
        messages = enumerate([prompt.settings_message, *prompt.messages], SYSTEM_POSITION)
        sent = {position: _as_sent(message) for position, message in messages if message}
        # No turn is earlier than the first, so this reads only the ledger.
        _, held = past_of(turn.session, 0)
        with _recording(turn, claim, provider, sent, held, conversation, before):
            changes.tell_pages(claim.session_id, turn.session.revision)
        return prompt, conversation

    provider.prepare()
    return claim.retrying(protect_and_record)


def _require_room(provider: Provider, prompt: ProtectedPrompt) -> None:
    """The caller chose its messages, so none is left out."""
    with suppress(ContextFull):
        if not provider.fit(prompt.messages, prompt.settings):
            return
    message = "This call is too long for the model's context. Send fewer or shorter messages."
    raise ProviderError("context_full", message, nothing_sent=True)


@contextmanager
def _recording(
    turn: Turn,
    claim: Claim,
    provider: Provider,
    sent: dict[int, Message],
    held: dict[int, Held],
    conversation: Conversation,
    before: SessionState,
) -> Iterator[bool]:
    """The transaction of a request's ledger row. Gives whether making the request taught the session anything."""
    read, kept = turn.session, memory.of(turn.session)
    request = ProviderRequest(
        session=read,
        number=read.request_count + 1,
        turn_id=claim.turn_id,
        policy_version=read.policy.current,
        provider=provider.name,
        model=provider.model,
        first_position=min(sent.keys() - {SYSTEM_POSITION}),
        last_position=max(sent),
        omitted_turns=turn.omitted_turns,
        shared_values=shared_now(conversation),
        article_ids=turn.article_ids,
    )
    renderings = _new_renderings(request, sent, held, conversation)
    in_clear = {position: row.in_clear for position, row in held.items() if position in sent}
    in_clear |= {row.position: row.in_clear or {} for row in renderings}

    session = turn.session = changes.draft(read)
    session.request_count = request.number
    leaving = {key: kind for each in in_clear.values() for key, kind in each.items()}
    news = exposure.note_request(session, request, leaving, conversation)
    # A rule that the policy gained may have found values in the history. Their stand-ins are in this request.
    if has_learnt := conversation.state != before:
        kept.keep_state(session, conversation.state)
    turn.status, turn.lease_until = Turn.Status.ANSWERING, TURNS.ends()
    turn.request_count += 1

    with changes.committing(session, read):
        knowledge = "article_ids", "team_ids", "sealed_passages"
        claim.save(turn, "lease_until", "request_count", "omitted_turns", "characters_used", *knowledge)
        request.save()
        Rendering.objects.bulk_create(renderings)
        details = {"turn": turn.index + 1, "provider": provider.name, "model": provider.model}
        audit.record(audit.Action.REQUEST_SENT, read.owner, read.id, request=request.number, **details)
        if news:
            exposure.has_left(session, news)
        if has_learnt:
            apply_what_was_learnt(session, conversation, before)
        if any(row.position in held and held[row.position].message for row in renderings):
            exposure.look_back(session)
        yield has_learnt
    kept.add_renderings(request.number, renderings)
    # What was learnt may have redacted the turn itself.
    claim.is_taken, claim.seen = True, None if has_learnt else turn


def record_nothing_sent(claim: Claim) -> None:
    """The claim's request found no connection. Its row stays, and counts for nothing."""
    with changes.changing(claim.session_id, quietly=True) as session:
        turn = claim.turn_in(session)
        request = turn.requests.latest("number")
        turn.request_count -= 1
        changes.save_turn(turn, "request_count")
        exposure.discount_request(session, request)
        # The notice that protection has started lists what had left by then.
        if session.trigger_turn is not None:
            session.turns.filter(index=session.trigger_turn).update(revision=session.revision)
        audit.record(audit.Action.REQUEST_NOT_SENT, None, session.id, request=request.number, turn=turn.index + 1)


def _protect(conversation: Conversation, history: list[Message], turn: Turn, provider: Provider) -> ProtectedPrompt:
    passages = turn.passages if turn.article_ids and may_still_read(turn.session.owner, turn.article_ids) else None
    memo = memory.of(turn.session).requests
    fit = fitted(conversation, provider, history, turn.message, passages, has_files=turn.has_files, memo=memo)
    turn.characters_used = fit.characters_used
    if not fit.has_passages:
        turn.article_ids = []
    return fit.prompt


def _as_sent(message: Message) -> Message:
    """In the ledger, "redacted later" is kept for a value that did leave."""
    if not any(span.form is Form.REDACTED_LATER for span in message.spans):
        return message
    if message.parts:
        return message.changed(_as_sent)
    spans = (replace(span, form=Form.REDACTED) if span.form is Form.REDACTED_LATER else span for span in message.spans)
    return replace(message, spans=tuple(spans))


def _new_renderings(
    request: ProviderRequest, sent: dict[int, Message], held: dict[int, Held], conversation: Conversation
) -> list[Rendering]:
    """Rows for the positions where this request differs from the ledger."""
    detected, rows = exposure.as_detected(conversation), []
    in_range = {position for position in held if request.first_position <= position <= request.last_position}
    for position in sorted({SYSTEM_POSITION, *in_range, *sent}):
        if (held[position].message if position in held else None) != (now := sent.get(position)):
            row = Rendering(session=request.session, position=position, since_request=request.number, in_clear={})
            row.message = now
            if now:
                row.in_clear = values_in_clear(detected.for_agent(now) if conversation.state.lifted else now)
            rows.append(row)
    return rows


@transaction.atomic
def _report(failure: LastCheckFailed, session: ChatSession, number: int | None) -> str:
    """Gives the start of a sentence, for the place to end it."""
    label = entity_type(failure.entity_type).label
    alerts.report_last_check(session, failure.entity_type)
    audit.record(audit.Action.REQUEST_STOPPED, None, session.id, turn=number, type=failure.entity_type)
    return f"Nothing was sent: CAMP's last check found a value ({label}) unhidden in"
