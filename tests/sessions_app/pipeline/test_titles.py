import pytest

from sessions_app.chat.actions import archive_session, rename_session, start_session
from sessions_app.models import AuditEvent, Wording
from sessions_app.pipeline import changes
from sessions_app.pipeline.turns import remove_turn
from sessions_app.prompts.actions import save_prompt, screen_prompt
from sessions_app.prompts.starters import STARTERS

pytestmark = pytest.mark.one_database


def title_of(session):
    return changes.load(session.id).title


@pytest.mark.parametrize("message", ["Order 558213 is late", "Customer ID 558213 is waiting"])
def test_a_title_rewrites_no_message_then_or_later(session, say, provider, message):
    say(message)

    assert rename_session(session, "Account 558213 (558213)") == "Account [BLOCKED] ([BLOCKED])"
    say("Her SSN is 512-34-7891")

    assert session.turns.get(index=0).message.text == message
    assert "[BLOCKED]" not in provider.requests[-1]["messages"][1]["content"]
    assert not AuditEvent.objects.filter(action="redacted_later").exists()


@pytest.mark.both_databases
def test_a_title_loses_what_a_message_gave_away(session, say):
    say("Her account number is 55910274")

    assert rename_session(session, "About 55910274") == "About [BLOCKED]"


def test_the_title_follows_the_first_message_that_is_left(session, say):
    say("A wrong paste")
    say("Late parcel")

    remove_turn(session, 0)
    assert title_of(session) == "Late parcel"
    say("Lost parcel", replaces=1)
    assert title_of(session) == "Lost parcel"
    remove_turn(session, 2)
    assert title_of(session) == "New chat"
    say("Broken kettle")
    assert title_of(session) == "Broken kettle"


def test_a_chosen_title_outlasts_the_first_message(session, say):
    say("A wrong paste")
    rename_session(session, "Mine")

    remove_turn(session, 0)

    assert title_of(session) == "Mine"


@pytest.mark.both_databases
def test_a_starters_instruction_is_no_part_of_the_title(session, say):
    say(f"{STARTERS[0].text}\n\n{STARTERS[1].text}\n\nMy name is Michael Torres.")

    assert session.title == "My name is Michael Torres."
    assert [text for text, span in session.title_message.pieces() if span] == ["Michael Torres"]


@pytest.mark.parametrize("starter", STARTERS, ids=lambda starter: starter.name)
def test_sessions_from_one_starter_have_distinct_titles(agent, session, say, starter):
    sessions = [session, start_session(agent, session.policy), start_session(agent, session.policy)]
    for each in sessions:
        say(starter.text, to=each, answer=False)

    assert [each.title for each in sessions] == [session.title, f"{session.title} (2)", f"{session.title} (3)"]


def test_a_prompts_title_is_what_was_typed_into_it(agent, session, say):
    text = "Write a {{Tone: warm | firm}} apology to {{Name}} about {{Matter}}. Sign it."
    save_prompt(agent, agent.teams.create(name="Billing"), screen_prompt(Wording("Apology", "", text)))

    say("Write a warm apology to Michael Torres about the kettle. Sign it.", answer=False)
    assert session.title == "Michael Torres · the kettle"
    assert [text for text, span in session.title_message.pieces() if span] == ["Michael Torres"]

    say("Write a note about the kettle.", answer=False)
    remove_turn(session, 0)
    assert title_of(session) == "Write a note about the kettle."


def test_a_title_survives_fields_side_by_side_and_a_value_that_holds_the_next_words(agent, session, say):
    save_prompt(agent, agent, screen_prompt(Wording("Tell", "", "Tell {{Name}} {{How: now | later}} at {{E-mail}}.")))

    say("Tell Ann now at ann.lee@example.com. Be brief.", answer=False)
    assert session.title == "Ann now · ann.lee@example.com · Be brief."


def test_archiving_twice_is_recorded_once(session):
    archive_session(session, archived=True)
    archive_session(session, archived=True)

    assert AuditEvent.objects.filter(action="session_archived").count() == 1
