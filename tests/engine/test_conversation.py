import json
from dataclasses import replace

import pytest

from engine import extraction
from engine.conversation import Conversation
from engine.masking.state import SessionState
from engine.values.messages import Form

CUSTOMER = {"Michael Torres": "PERSON", "Chase": "ORGANIZATION", "Austin, Texas": "LOCATION"}


def edit_policy(chat, **changes):
    chat.conversation = Conversation(replace(chat.conversation.policy, **changes), chat.conversation.state)


def test_another_worker_carries_on_from_the_state_as_json(chat_with):
    chat = chat_with(CUSTOMER)
    chat.say("SSN 512-34-7891")
    state, before = chat.conversation.state, chat.sent()
    chat.conversation = Conversation(
        chat.conversation.policy, SessionState.from_dict(json.loads(json.dumps(state.to_dict())))
    )
    assert (chat.conversation.state, chat.sent()) == (state, before)
    assert (
        chat.say("is 512347891 right, Torres?") == f"is [BLOCKED] right, {chat.stand_ins['Michael Torres'].split()[1]}?"
    )


def test_a_state_of_another_version_is_refused():
    with pytest.raises(ValueError, match="format version"):
        SessionState.from_dict({**SessionState().to_dict(), "version": 99})


def test_a_failed_screening_changes_nothing(chat_with, monkeypatch):
    chat = chat_with(CUSTOMER, told=False)
    before = chat.conversation.state.to_dict()
    monkeypatch.setattr(extraction, "rewrite", None)
    with pytest.raises(TypeError):
        chat.say("Michael Torres, SSN 512-34-7891")
    assert chat.conversation.state.to_dict() == before


def test_rendering_and_reading_a_reply_change_nothing(chat_with):
    chat = chat_with(CUSTOMER)
    before = chat.conversation.state.to_dict()
    chat.hear("Ask Dana Whitlock, SSN 431-82-7765.")
    chat.conversation.for_officer(chat.history[-1])
    chat.sent()
    assert chat.conversation.state.to_dict() == before


def test_no_repr_shows_a_value(chat_with):
    chat = chat_with(CUSTOMER)
    conversation, state = chat.conversation, chat.conversation.state
    things = [chat.last, state, state.registry, state.vault.aliases, conversation.protect(chat.history)]
    assert not [word for word in ("Torres", "Austin", state.secret) if word in repr(things)]


def test_a_reply_from_before_the_trigger_is_masked_after_it(chat_with):
    chat = chat_with(CUSTOMER, told=False, threshold=2)
    chat.say("I am Michael Torres")
    reply = "Hello **Michael**! Chase can help, Mr. Torres. **Chase** has a branch in Austin."
    assert chat.hear(reply) == reply
    chat.say("I bank with Chase in Austin, Texas")
    assert not [word for word in ("Michael", "Torres", "Chase", "Austin") if word in chat.sent()]
    assert reply in chat.restore(chat.sent())


def test_a_triggered_session_stays_so_when_the_threshold_is_raised(chat_with):
    chat = chat_with(CUSTOMER, threshold=2)
    edit_policy(chat, threshold=99)
    assert "Torres" not in chat.say("Thank Torres")
    assert (chat.last.decision, chat.conversation.state.trigger_turn) == ("PSEUDONYMIZE", 2)


def test_blocking_a_type_later_changes_what_is_sent_but_not_what_is_stored(chat_with):
    chat = chat_with(CUSTOMER, threshold=99)
    edit_policy(chat, treatments={"PERSON": "block"})
    assert chat.say("Michael Torres") == "[BLOCKED]"
    assert not chat.last.learnt_blocked_value
    assert chat.sent().startswith("[BLOCKED]\nChase")
    assert chat.conversation.redact(chat.history[0]) == chat.history[0]
    assert chat.conversation.value(1).value == "Michael Torres"


def test_a_kept_type_is_scored_but_sent_and_still_hidden_for_audit(chat_with):
    chat = chat_with({"lupus": "MEDICAL"}, treatments={"MEDICAL": "keep"})
    assert (chat.sent(), chat.last.score) == ("lupus", 0.85)
    assert chat.conversation.for_officer(chat.history[0]).text == "[MEDICAL_1]"


def test_a_type_moved_to_placeholders_is_masked_and_restored_that_way(chat_with):
    chat = chat_with(CUSTOMER)
    edit_policy(chat, treatments={"PERSON": "placeholder"})
    assert chat.sent().startswith("[PERSON_1]\n")
    assert chat.restore("Dear [PERSON_1]") == "Dear Michael Torres"


def test_always_hidden_terms_are_hidden_and_restored_before_the_trigger(chat_with):
    chat = chat_with({"Chase": "ORGANIZATION"}, threshold=99, always_hidden=("Project Falcon",))
    assert chat.say("Chase funds PROJECT-FALCON") == "Chase funds [HIDDEN_TERM_1]"
    unseen = chat.conversation.stand_in(1)
    assert chat.restore(f"[HIDDEN_TERM_1] and {unseen}") == f"PROJECT-FALCON and {unseen}"


def test_a_term_added_later_is_hidden_in_earlier_turns(chat_with):
    chat = chat_with({"Falcon": "ORGANIZATION"}, told=False, threshold=99)
    chat.say("about project Falcon today")
    edit_policy(chat, always_hidden=("Project Falcon",))
    assert chat.sent() == "about [BLOCKED] today"


def test_never_hidden_terms_go_in_clear_but_never_lift_a_blocked_value(chat_with):
    chat = chat_with({"Acme": "ORGANIZATION"}, never_hidden=("acme", "512-34-7891"))
    assert (chat.sent(), chat.last.score) == ("Acme", 0)
    assert chat.say("SSN 512-34-7891") == "SSN [BLOCKED]"


def test_a_title_is_redacted_and_hidden_but_not_scored(chat_with):
    conversation = chat_with(CUSTOMER, told=False, threshold=0.1).conversation
    title = conversation.screen_aside("Michael Torres, SSN 512-34-7891")
    assert title.text == "Michael Torres, SSN [BLOCKED]"
    assert conversation.for_officer(title).text == f"{conversation.stand_in(1)}, SSN [BLOCKED]"
    assert (conversation.state.score, conversation.state.triggered, conversation.value(1).count) == (0, False, 0)


def test_audit_views_get_stand_ins_for_what_was_sent_in_clear(chat_with):
    chat = chat_with(CUSTOMER, threshold=99)
    rendered = chat.conversation.for_model(chat.history[0])
    assert [span.form for span in rendered.spans] == [Form.REAL]
    assert chat.conversation.for_officer(rendered).text == chat.conversation.stand_in(1) != "Michael Torres"
