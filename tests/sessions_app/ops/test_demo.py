import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.http import HttpRequest
from django.utils import timezone
from engine.policy import SHIPPED_POLICIES

from engine import PRESETS
from engine.risk import Band
from sessions_app.accounts.actions import create_user
from sessions_app.core.roles import Role, Roles, roles_of
from sessions_app.models import Alert, AuditEvent, ChatSession, Policy, ProviderRequest, Turn
from sessions_app.ops import setup
from sessions_app.ops.demo import history
from sessions_app.ops.demo.stories import invent_values


def demo(sessions):
    printed = StringIO()
    call_command("demo", sessions=sessions, stdout=printed)
    return printed.getvalue()


def distinct(rows, field):
    return set(rows.values_list(field, flat=True))


@pytest.fixture
def invented(monkeypatch):
    """The values that each session was written with, in order."""
    values = []
    monkeypatch.setattr(history, "invent_values", lambda fake: values.append(invent_values(fake)) or values[-1])
    return values


def sent_under(invented, gap):
    """The policies under which a request held any word of that value. One never typed may, by chance, be a stand-in."""
    policies = set()
    for session, values in zip(ChatSession.objects.order_by("created_at"), invented, strict=True):
        words = set(re.findall(r"[^\W_]+", all_sent(session).casefold()))
        was_typed = any(values[gap] in turn.message.text for turn in session.turns.all())
        if was_typed and words.intersection(values[gap].casefold().split()):
            policies.add(session.policy.name)
    return policies


def all_sent(session):
    return "\n".join(message.text for request in session.requests.all() for message in request.messages())


@pytest.mark.one_database
def test_it_invents_weeks_of_varied_answered_sessions_and_contacts_no_model(installed, provider, invented):
    printed = demo(30)

    sessions = ChatSession.objects.all()
    assert sessions.filter(is_demo=True).count() == sessions.count() == 30
    assert distinct(sessions, "band") == set(Band)
    assert distinct(sessions, "policy__name") == set(PRESETS)
    assert distinct(sessions, "review") > {"unreviewed"}
    assert distinct(Turn.objects, "status") == {"done"}
    assert Turn.objects.exclude(findings={}).exists()
    assert Alert.objects.exclude(acknowledged_by=None).exists()
    assert ProviderRequest.objects.filter(provider__startswith="Demo data").count() == Turn.objects.count()
    assert not provider.requests
    times = list(AuditEvent.objects.exclude(session_id=None).order_by("number").values_list("at", flat=True))
    assert times == sorted(times)
    # The demo's clock stands still, and sealing takes a second row of the same content and time for a copy.
    contents = [str(event.content) for event in AuditEvent.objects.exclude(session_id=None)]
    assert len(set(contents)) == len(contents)
    assert times[0] + timedelta(weeks=2) < times[-1] < timezone.now()
    assert "camp serve" in printed
    assert sent_under(invented, "name") | sent_under(invented, "other_name") == {"General"}
    # Besides, one story shares a value and one recognises a value too late.
    leaks = sessions.filter(identifying_left__gt=0).exclude(policy__name="General")
    assert distinct(leaks, "types_left") == {",PHONE_NUMBER,", ",ACCOUNT_NUMBER,"}


def test_it_adds_the_presets_beside_the_released_policies_and_changes_none(db, monkeypatch):
    monkeypatch.setattr(setup, "PRESETS", SHIPPED_POLICIES)
    monkeypatch.setattr(setup, "DEFAULT_PRESET", "General")

    demo(4)

    released = Policy.objects.filter(teams=None)
    assert {policy.name: policy.rules for policy in released} == SHIPPED_POLICIES
    assert {policy.versions.count() for policy in released} == {1}
    assert Policy.objects.get(is_default=True).name == "General"
    added = distinct(Policy.objects.exclude(teams=None), "name")
    assert added == {"Support (demo)", "Finance (demo)", "Healthcare (demo)", "Hiring (demo)"}
    assert added & distinct(ChatSession.objects, "policy__name")
    for session in ChatSession.objects.all():
        assert session.policy.rules == PRESETS[session.policy.name.removesuffix(" (demo)")]


@pytest.mark.one_database
def test_each_printed_password_signs_in_with_its_role(db):
    printed = demo(1)

    admin = authenticate(HttpRequest(), username="admin", password=re.search(r"Password: (\S+)", printed)[1])
    assert roles_of(admin) == Roles(support=True, compliance=True, admin=True)
    rows = re.findall(r"^  (\S+) +(\w+) +(\w{20})$", printed, re.MULTILINE)
    assert {role for _, role, _ in rows} == set(Role)
    for username, role, password in rows:
        assert roles_of(authenticate(HttpRequest(), username=username, password=password)) == Roles(
            **{role.lower(): True}
        )


def test_a_given_password_serves_everybody_and_a_second_run_adds_nothing(db, settings):
    settings.CAMP_ADMIN_PASSWORD = "one for all of them"
    assert "one for all" not in demo(1)
    assert all(user.check_password("one for all of them") for user in User.objects.all())

    assert "already holds demo data" in demo(2)
    assert ChatSession.objects.count() == 1


def test_it_refuses_real_sessions(say):
    say("Hello")
    with pytest.raises(CommandError, match="holds real sessions"):
        demo(1)
    assert (ChatSession.objects.count(), User.objects.count()) == (1, 1)


@pytest.mark.one_database
def test_it_refuses_to_take_over_a_user(installed):
    create_user("support", "password", ["Support"])
    with pytest.raises(CommandError, match="username support"):
        demo(1)


@pytest.mark.one_database
def test_ctrl_c_leaves_no_half_demo(db, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(history, "_answer", interrupt)
    with pytest.raises(KeyboardInterrupt):
        demo(2)
    assert not ChatSession.objects.exists()
    assert distinct(User.objects, "username") == {"admin"}
