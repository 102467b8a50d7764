from datetime import UTC, datetime

import pytest

from sessions_app.chat.actions import start_session
from sessions_app.models import AuditEvent, ChatSession

LONG_AGO = datetime(2024, 3, 2, 3, tzinfo=UTC)


@pytest.fixture
def listed(client, officer):
    client.force_login(officer)
    return lambda path, **query: list(client.get(f"/dashboard/{path}", query).context["page"].rows)


def test_the_audit_trail_takes_a_session_id_whole_or_as_pages_show_it(listed, agent, session):
    start_session(agent, session.policy)
    whole = str(session.id)

    for typed in (whole, session.id.hex, whole[:8], f" {whole[:8].upper()} ", whole[:13]):
        assert [row.session_id for row in listed("audit/", session=typed)] == [session.id]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"session": "abc"}, "first 8 characters"),
        ({"session": "not-an-id-at-all"}, "first 8 characters"),
        *(({"zone": zone}, "time zone is unknown") for zone in ("Mars/Olympus", "America", "/UTC")),
    ],
)
def test_a_bad_audit_filter_is_named(client, listed, query, cause):
    assert cause in client.get("/dashboard/audit/", query).content.decode()


def test_the_audit_trails_days_are_its_readers(listed, session):
    AuditEvent.objects.filter(session_id=session.id).update(at=LONG_AGO)
    day = {"start": "2024-03-01", "end": "2024-03-01"}

    assert listed("audit/", **day) == []
    assert len(listed("audit/", **day, zone="America/New_York")) == 1


def test_held_sessions_are_listed_whatever_their_age(listed, agent, session, say):
    held = start_session(agent, session.policy)
    say("Hello")
    say("Hello", to=held)
    ChatSession.objects.filter(pk=held.pk).update(on_hold=True, updated_at=LONG_AGO)

    assert listed("", held="yes") == [held]
    assert listed("", held="yes", start="2024-04-01") == []
    assert listed("", held="no", start="2024-01-01") == [session]
