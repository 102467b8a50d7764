"""Team knowledge for a retry. An article may have been corrected since the turn was screened."""

from collections import Counter
from contextlib import suppress
from uuid import UUID

from sessions_app.knowledge.retrieval import retrieve
from sessions_app.pipeline import alerts, changes, tallies
from sessions_app.pipeline.learning import keep_what_was_learnt


def retrieve_again(session_id: UUID, index: int) -> None:
    while True:
        with suppress(changes.Overtaken):
            return _retrieve_and_commit(session_id, index)


def _retrieve_and_commit(session_id: UUID, index: int) -> None:
    read = changes.load(session_id)
    asked, newest = read.turns.get(index=index), read.turn_count - 1
    if not asked.can_retry:
        return
    conversation = read.load_conversation()
    before = conversation.state.snapshot()
    # The score only rises from turn to turn, so what new passages add goes to the newest.
    retrieved = retrieve(read.owner, conversation, asked.message, newest)
    passages, article_ids = (retrieved.screening.message, retrieved.article_ids) if retrieved else (None, [])
    held = asked.passages
    if (passages and passages.text, article_ids) == (held and held.text, asked.article_ids):
        return

    with changes.changing(read.id, based_on=read.revision, quietly=True) as session:
        turn = session.turns.get(index=index)
        turn.keep_reply()
        turn.passages, turn.article_ids = passages, article_ids
        changes.save_turn(turn, "kept_reply", "sealed_passages", "article_ids")
        if retrieved:
            keep_what_was_learnt(session, conversation, before)
            state, last = conversation.state, session.turns.get(index=newest)
            types = Counter(entity.entity_type for entity in retrieved.screening.entities)
            new = (value for number, value in state.registry.values.items() if number not in before.registry.values)
            last.types = Counter(last.types) + types
            last.new_values = Counter(last.new_values) + Counter(value.subject for value in new)
            last.score, last.band, last.triggered = state.score, state.band, state.triggered
            last.distinct_values = state.distinct_values()
            changes.save_turn(last)
            tallies.note_types(session, types)
            alerts.check_band(last, read)
