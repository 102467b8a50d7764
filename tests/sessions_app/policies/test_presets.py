import uuid

from engine import PRESETS, SHIPPED_POLICIES
from sessions_app.accounts.actions import create_user
from sessions_app.models import ChatSession, Policy, PolicyVersion
from sessions_app.ops.setup import set_up
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn
from tests.sessions_app.policies.policy_form import as_released


def test_a_new_installation_has_the_presets_with_support_as_its_default(newly_installed):
    assert {policy.name: policy.rules for policy in Policy.objects.all()} == PRESETS
    assert Policy.objects.get(is_default=True).name == "Support"


def test_under_the_default_the_provider_learns_the_case_but_not_the_customer(newly_installed, client, provider):
    client.force_login(create_user("agent", "password", ["Support"]))
    client.post("/chat/new/")
    session = ChatSession.objects.get()

    add_turn(session.id, uuid.uuid4(), "Michael Torres wants a refund.")
    add_turn(session.id, uuid.uuid4(), "He lives in Texas and earns $84,500 a year.")
    answer_waiting_turns(session.id)

    assert (session.policy.name, session.turns.first().triggered) == ("Support", False)
    assert "Torres" not in str(provider.requests)
    assert provider.requests[-1]["messages"][-1]["content"] == "He lives in Texas and earns $84,500 a year."


def test_an_existing_installation_keeps_its_policies_and_gains_none(db):
    for name, rules in SHIPPED_POLICIES.items():
        stored = as_released(rules)
        Policy.objects.create(name=name, is_default=name == "General").versions.create(number=1, rules=stored)
    before = [list(model.objects.values()) for model in (Policy, PolicyVersion)]

    set_up()

    assert [list(model.objects.values()) for model in (Policy, PolicyVersion)] == before
    assert {policy.name: policy.rules for policy in Policy.objects.all()} == SHIPPED_POLICIES
