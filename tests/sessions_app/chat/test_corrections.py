import json

import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.chat.corrections import actions
from sessions_app.chat.transcript import state_after
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, Correction, Policy
from sessions_app.privacy.erasure import _erase

pytestmark = pytest.mark.one_database

LIST = "/admin/sessions_app/correction/"


def trail():
    return json.dumps(list(AuditEvent.objects.values_list("details", flat=True)))


def test_a_hidden_name_is_marked_indexed_audited_and_no_longer_sent(session, say, provider):
    say("the blue heron called")
    actions.hide_value(session.id, "blue heron", "PERSON")
    (turn,) = state_after(session, session.revision)["turns"]
    assert [part["text"] for part in turn["parts"] if "type" in part] == ["blue heron"]
    assert session.index_entries.exists()

    assert say("greet blue heron").reply.text == "You said: greet blue heron"
    assert "heron" not in json.dumps(provider.requests[-1]) + trail()
    assert AuditEvent.objects.get(action="value_hidden").details == {"type": "PERSON", "blocked": False}


def test_a_turn_says_whether_a_hidden_term_was_replaced_before_protection_started(session, say):
    say("the blue heron called")
    actions.hide_value(session.id, "blue heron", "ORGANIZATION")
    say("greet blue heron")
    say("My name is Michael Torres.")

    shown = [(turn["decision"], turn["has_hidden_terms"]) for turn in state_after(session, 0)["turns"]]
    assert shown == [("PASS", False), ("PASS", True), ("PASS", False)]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("text", "kind"), [("heron", "CREDENTIAL"), ("qq81", "CARD_SECURITY_CODE"), ("zq9x7wv", "ACCOUNT_NUMBER")]
)
def test_a_blocked_type_leaves_everything_stored(session, say, text, kind):
    say(f"try {text} next")
    actions.hide_value(session.id, text, "PERSON")
    actions.hide_value(session.id, text, kind)
    session.refresh_from_db()

    turn = session.turns.get()
    assert (turn.message.text, turn.reply.text) == ("try [BLOCKED] next", "You said: try [BLOCKED] next")
    ledger = [rendering.message.text for rendering in session.renderings.all() if rendering.message]
    assert text not in json.dumps([session.title, ledger, session.load_conversation().state.to_dict()])
    assert not Correction.objects.exists()
    assert not session.index_entries.exists()


def test_protecting_by_hand_lists_what_had_already_left(session, say, provider):
    with pytest.raises(Refused, match="no message"):
        actions.protect_now(session.id)
    say("My name is Michael Torres.")
    actions.protect_now(session.id)
    actions.protect_now(session.id)
    say("Thanks.")

    notice = state_after(session, 0)["turns"][0]["protection_started"]
    assert [part["text"] for part in notice["already_sent"]] == ["Michael Torres"]
    assert "Torres" not in json.dumps(provider.requests[-1])
    assert AuditEvent.objects.filter(action="protected_by_hand").count() == 1


def test_one_value_hidden_as_two_types_is_one_correction(client, agent, session, say):
    for each, kind in ((session, "ORGANIZATION"), (start_session(agent, session.policy), "PERSON")):
        say("Ask about the osprey.", to=each)
        actions.hide_value(each.id, "osprey", kind)
    client.force_login(create_user("boss", "password", ["Admin"]))

    (group,) = client.get(LIST).context["groups"]
    assert (group["sessions"], group["label"]) == (2, "Name, Organisation")


@pytest.mark.both_databases
@pytest.mark.parametrize("terms", ["always_hidden", "never_hidden"])
def test_an_admin_reveals_a_recurring_correction_and_adds_it_to_a_policy(client, agent, session, say, terms):
    for each in (session, start_session(agent, session.policy)):
        turn = say("I bank with Chase.", to=each)
        if terms == "always_hidden":
            actions.hide_value(each.id, "Chase", "ORGANIZATION")
        else:
            actions.lift_detection(each.id, turn.message.spans[0].value_id, "Chase")
    client.force_login(create_user("boss", "password", ["Admin"]))

    listed = client.get(LIST)
    (group,) = listed.context["groups"]
    assert (group["count"], group["sessions"], group["policies"]) == (2, 2, [])
    url, add = f"{LIST}{group['latest']}/", {"policy": session.policy_id}
    assert "Organisation: " in client.get(url).text
    assert "Reveal the value first" in client.post(url, add).text
    assert "Chase" not in listed.text + client.get(url).text + client.post(url, {"reason": " "}).text
    assert "Chase" in client.post(url, {"reason": "Is chase ours?"}).text
    assert client.post(url, add).status_code == 302
    assert client.get(LIST).context["groups"][0]["policies"] == [session.policy.name]
    assert "already has this" in client.post(url, add).text
    assert getattr(Policy.objects.get(pk=session.policy_id).rules, terms) == ("Chase",)
    assert "chase" not in trail().lower()
    later = say("Is it Chase?", to=start_session(agent, session.policy))
    assert later.has_hidden_terms == (terms == "always_hidden")

    _erase(None, [session], {"cause": "retention"})
    assert Correction.objects.get().session != session
