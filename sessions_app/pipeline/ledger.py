"""The door to the provider: a prompt exists for sending only once its ledger row is committed."""

from contextlib import suppress
from dataclasses import replace

from django.db import transaction

from engine import Conversation, Form, LastCheckFailed, Message, ProtectedPrompt, entity_type
from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.files.attachments import shortened
from sessions_app.knowledge.retrieval import followed_by, may_still_read
from sessions_app.knowledge.selectors import teams_of_articles
from sessions_app.models import Alert, ChatSession, ProviderRequest, Rendering, Turn
from sessions_app.models.ledger import SYSTEM_POSITION, message_position, turn_at, values_in_clear
from sessions_app.pipeline import alerts, changes, exposure
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.fates import shared_now
from sessions_app.pipeline.history import history_before
from sessions_app.pipeline.learning import keep_what_was_learnt
from sessions_app.providers import Provider
from sessions_app.providers.budget import ContextFull

ROOM_FOR_FILES = 0.7
SHORTEST_USEFUL = 100


class StoppedBeforeSending(Exception):
    """The agent stopped or removed the turn in time, so no request is made."""


def record_request(claim: Claim, provider: Provider) -> tuple[ProtectedPrompt, Conversation]:
    while True:
        with suppress(changes.Overtaken):
            return _protect_and_record(changes.load(claim.session_id), claim, provider)


def _protect_and_record(read: ChatSession, claim: Claim, provider: Provider) -> tuple[ProtectedPrompt, Conversation]:
    own = claim.turn_in(read)
    if own.removed:
        raise StoppedBeforeSending
    history, team_ids = history_before(own)
    positions = [*history, message_position(claim.index)]
    conversation = read.load_conversation()
    before = conversation.state.snapshot()
    try:
        prompt = _protect(conversation, list(history.values()), own, provider)
    except LastCheckFailed as failure:
        raise _report(failure, claim, positions) from None

    sent = dict(zip([SYSTEM_POSITION, *positions[prompt.dropped :]], map(_as_sent, prompt.messages), strict=True))
    request = ProviderRequest(
        session=read,
        number=read.request_count + 1,
        turn_id=claim.turn_id,
        policy_version=read.policy.current,
        provider=provider.name,
        model=provider.model,
        first_position=positions[prompt.dropped],
        last_position=positions[-1],
        omitted_turns=len({turn_at(position) for position in positions[: prompt.dropped]}),
        shared_values=shared_now(conversation),
        article_ids=own.article_ids,
    )
    if own.article_ids:
        team_ids |= teams_of_articles(own.article_ids)
    renderings, rewrites_history = _new_renderings(request, sent, conversation)

    # Pages hear of it once the reply is under way, so that their fetching does not delay its first word.
    with changes.changing(read.id, based_on=read.revision, quietly=True) as session:
        turn = claim.turn_in(session)
        if turn.stop_requested:
            raise StoppedBeforeSending
        request.save()
        Rendering.objects.bulk_create(renderings)
        session.request_count = request.number
        turn.request_count += 1
        turn.omitted_turns = request.omitted_turns
        turn.characters_used, turn.article_ids = own.characters_used, own.article_ids
        turn.team_ids = sorted(team_ids)
        if not turn.article_ids:
            turn.passages = None
        knowledge = "article_ids", "team_ids", "sealed_passages"
        changes.save_turn(turn, "request_count", "omitted_turns", "characters_used", *knowledge)
        details = {"turn": turn.index + 1, "provider": provider.name, "model": provider.model}
        audit.record(audit.Action.REQUEST_SENT, read.owner, read.id, request=request.number, **details)
        exposure.count_request(session, request)
        # A rule that the policy gained may have found values in the history. Their stand-ins are in this request.
        if conversation.state != before:
            keep_what_was_learnt(session, conversation, before)
        if rewrites_history:
            exposure.look_back(session)
    return prompt, conversation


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
    """If the turn does not fit the model, it goes without its passages, and then without the end of its files."""
    message, turn.characters_used = turn.message, None
    if turn.article_ids and (passages := turn.passages) and may_still_read(turn.session.owner, turn.article_ids):
        with suppress(ContextFull):
            return conversation.protect([*history, followed_by(message, passages)], provider.fit)
    turn.article_ids = []
    while True:
        try:
            return conversation.protect([*history, shortened(message, turn.characters_used)], provider.fit)
        except ContextFull as full:
            # Short of the limit, so that a question about the file still fits after it.
            length = int((turn.characters_used or len(message.text)) * full.share_that_fits * ROOM_FOR_FILES)
            if not turn.has_files or length < SHORTEST_USEFUL:
                raise
            turn.characters_used = length


def _as_sent(message: Message) -> Message:
    """In the ledger, "redacted later" is kept for a value that did leave."""
    if not any(span.form is Form.REDACTED_LATER for span in message.spans):
        return message
    spans = (replace(span, form=Form.REDACTED) if span.form is Form.REDACTED_LATER else span for span in message.spans)
    return replace(message, spans=tuple(spans))


def _new_renderings(
    request: ProviderRequest, sent: dict[int, Message], conversation: Conversation
) -> tuple[list[Rendering], bool]:
    """Rows for the positions where this request differs from the ledger, and whether one of them was in use."""
    held, detected = request.by_position(), exposure.as_detected(conversation)
    rows = []
    for position in held.keys() | sent.keys():
        if held.get(position) != (now := sent.get(position)):
            row = Rendering(session=request.session, position=position, since_request=request.number, in_clear={})
            row.message = now
            if now:
                row.in_clear = values_in_clear(detected.for_agent(now) if conversation.state.lifted else now)
            rows.append(row)
    return rows, any(held.get(row.position) for row in rows)


@transaction.atomic
def _report(failure: LastCheckFailed, claim: Claim, positions: list[int]) -> Refused:
    number = None if failure.position is None else turn_at(positions[failure.position]) + 1
    label = entity_type(failure.entity_type).label
    alerts.raise_alert(Alert.Kind.LAST_CHECK, claim.session_id, f"A value ({label}) was unhidden, so nothing was sent.")
    audit.record(audit.Action.REQUEST_STOPPED, None, claim.session_id, turn=number, type=failure.entity_type)
    found = f"Nothing was sent: CAMP's last check found a value ({label}) unhidden in"
    if number is None:
        return Refused(f"{found} the policy's system prompt. Tell an admin.")
    return Refused(f"{found} message {number} or its reply. Remove that message, then retry.")
