import re

import pytest
from django.contrib.auth.models import User

from sessions_app.models import Alert, AuditEvent, Team, TeamLimit
from sessions_app.oversight.alerts import actions
from tests.sessions_app import officers

LIST, ACKNOWLEDGE = "/dashboard/alerts/", "/dashboard/alerts/acknowledge/"


@pytest.fixture(autouse=True)
def signed_in(client, officer):
    client.force_login(officer)


def test_all_of_a_kind_are_acknowledged_up_to_the_newest_seen_with_an_audit_row_each(client, monkeypatch):
    monkeypatch.setattr(actions, "BATCH", 7)
    Alert.objects.bulk_create(Alert(kind=kind) for kind in ["last_check", *["critical"] * 30])
    page = client.get(LIST + "?kind=critical")
    assert "Acknowledge all 30 of this kind" in page.text
    fields = {"up_to": page.context["page"].rows[0].pk, "kind": "critical"}
    Alert.objects.create(kind="critical")

    assert [client.post(ACKNOWLEDGE, fields).json()["acknowledged"] for _ in range(2)] == [30, 0]

    assert [alert.kind for alert in client.get(LIST).context["page"].rows] == ["critical", "last_check"]
    assert len({row.details["alert"] for row in AuditEvent.objects.filter(action="alert_acknowledged")}) == 30


def test_a_limited_officer_sees_and_acknowledges_only_their_teams_alerts(client, officer):
    teams = [Team.objects.create(name=name) for name in ("Billing", "Claims")]
    TeamLimit.objects.create(user=officer).teams.add(teams[0])
    own, *others = (Alert.objects.create(kind="critical", team=team) for team in (*teams, None))

    assert client.get(LIST).context["page"].rows == [own]
    assert client.post(ACKNOWLEDGE, {"alerts": " ".join(str(each.pk) for each in others)}).json()["acknowledged"] == 0
    client.post(ACKNOWLEDGE, {"up_to": others[-1].pk})
    assert list(Alert.objects.filter(acknowledged_by=officer)) == [own]


def test_an_alert_about_an_officer_waits_for_another_unless_there_is_none(client, officer):
    colleague = officers.signed_in("colleague")
    first, second = (Alert.objects.create(kind=kind, user=officer) for kind in ("many_reveals", "many_shares"))
    other = Alert.objects.create(kind="many_reveals", user=colleague.user)

    for page in (client.get(LIST).text, client.get("/dashboard/").text):
        assert page.count("another officer must") == 2
        assert set(re.findall(r'data-acknowledge="(.*?)"', page)) == {str(other.pk)}
    assert client.post(ACKNOWLEDGE, {"alerts": first.pk}).json()["acknowledged"] == 0
    assert client.post(ACKNOWLEDGE, {"up_to": other.pk}).json()["acknowledged"] == 1
    assert colleague.post(ACKNOWLEDGE, {"alerts": first.pk}).json()["acknowledged"] == 1

    User.objects.exclude(pk=officer.pk).update(is_active=False)
    assert client.post(ACKNOWLEDGE, {"alerts": second.pk}).json()["acknowledged"] == 1


def test_an_alert_about_an_officer_waits_only_for_a_colleague_who_can_see_it(client, officer):
    billing, claims = (Team.objects.create(name=name) for name in ("Billing", "Claims"))
    User.objects.exclude(pk=officer.pk).update(is_active=False)
    officers.signed_in("colleague", [billing])
    alerts = [Alert.objects.create(kind="many_reveals", user=officer, team=team) for team in (billing, claims, None)]

    client.post(ACKNOWLEDGE, {"up_to": alerts[-1].pk})

    assert list(Alert.objects.filter(acknowledged_by=None)) == alerts[:1]


def test_bad_input_acknowledges_nothing(client):
    Alert.objects.create(kind="critical")
    for fields in ({}, {"up_to": ""}, {"up_to": "9" * 30}, {"up_to": "99999", "kind": "other"}, {"alerts": "1 x"}):
        assert client.post(ACKNOWLEDGE, fields).status_code == 400

    assert Alert.objects.get().acknowledged_by is None
