from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from sessions_app.accounts.limits import set_limit
from sessions_app.approvals import actions, gate
from sessions_app.models import Approval, AuditEvent, ChatSession, Correction, Job, Policy
from sessions_app.ops.rotation import wrapped_columns
from sessions_app.oversight.actions import reveal
from tests.sessions_app.browser_forms import form_of
from tests.sessions_app.officers import EMAIL, file_of, finish, signed_in, team_with_a_session

WAITS = 428


@pytest.fixture
def billing(say, settings):
    settings.CAMP_REQUIRE_APPROVAL = ["reveals", "erasures"]
    return team_with_a_session("Billing", say)


@pytest.fixture
def ann(billing):
    return signed_in("ann")


@pytest.fixture
def bob(billing):
    return signed_in("bob")


def newest():
    return Approval.objects.latest("created_at")


def decide(client, verdict="approve", approval=None):
    return client.post(f"/dashboard/approvals/{(approval or newest()).pk}/decide/", {"verdict": verdict})


def ask(client, desk, value=""):
    return client.post(f"{desk.page}reveal/", {"reason": "Mia Torres complained", "value": value})


def about_mia(desk, *values):
    ticks = [str(desk.session.id), *(f"{desk.session.id} {value}" for value in values)]
    return {"query": EMAIL, "reason": "Her request", "ticked": ticks}


def test_an_approval_covers_one_reveal_of_what_was_asked_by_the_one_who_asked(billing, ann, bob):
    assert [ask(ann, billing, 1).status_code for _ in range(2)] == [WAITS, WAITS]
    approval = Approval.objects.get()
    assert not AuditEvent.objects.filter(action="value_revealed").exists()
    assert "Nobody decides on their own" in decide(ann).json()["error"]
    assert decide(bob).status_code == 200

    others = [ask(ann, billing), ask(ann, billing, 2), ask(bob, billing, 1)]
    assert [response.status_code for response in others] == [WAITS] * 3
    assert "Mia Torres" in ask(ann, billing, 1).json()["texts"].values()
    assert ask(ann, billing, 1).status_code == WAITS
    details = AuditEvent.objects.get(action="value_revealed").details
    assert (details["approval"], details["approved_by"]) == (str(approval), "bob")
    assert "Torres" not in str([*AuditEvent.objects.values(), *Approval.objects.values("summary", "reason")])
    assert "already used" in decide(bob, approval=approval).json()["error"]
    assert (Approval, "wrapped_key") in wrapped_columns()


def test_a_request_and_an_approval_expire_whether_or_not_the_sweeper_has_run(billing, ann, bob):
    ask(ann, billing)
    with time_machine.travel(timezone.now() + timedelta(days=3, seconds=1)):
        bob.force_login(bob.user)
        assert "already expired" in decide(bob).json()["error"]
    first = newest()
    decide(bob)
    with time_machine.travel(timezone.now() + timedelta(hours=4, seconds=1)):
        assert ask(ann, billing).status_code == WAITS
        actions.expire()
    first.refresh_from_db()
    assert (first.status, first.sealed_act, newest().status) == ("expired", None, "waiting")


def test_an_approval_ends_when_declined_or_withdrawn_or_when_its_approver_may_no_longer_give_it(billing, ann, bob):
    endings = {
        "declined": lambda: decide(bob, "decline"),
        "withdrawn": lambda: ann.post(f"/dashboard/approvals/{newest().pk}/withdraw/"),
        "void": lambda: set_limit(None, bob.user, []),
    }
    ask(ann, billing)
    assert bob.post(f"/dashboard/approvals/{newest().pk}/withdraw/").status_code == 400
    for status, end in endings.items():
        approval = newest()
        assert decide(bob).status_code == 200
        end()
        refusal = ask(ann, billing)
        approval.refresh_from_db()
        assert (refusal.status_code, approval.status) == (WAITS, status)
    assert "no other officer can give it" in refusal.json()["error"]


def test_a_limited_officer_sees_and_approves_only_what_lies_wholly_in_their_teams(billing, ann, say):
    claims = team_with_a_session("Claims", say)
    lee = signed_in("lee", [billing.team])
    both = about_mia(billing, 1)
    both["ticked"] += about_mia(claims, 1)["ticked"]
    ask(ann, claims)
    ann.post("/dashboard/people/", about_mia(billing))
    ann.post("/dashboard/people/export/", both)
    ann.post("/dashboard/people/erase/", about_mia(billing))
    assert [decide(lee, approval=approval).status_code for approval in Approval.objects.all()] == [404] * 4
    assert EMAIL not in lee.get("/dashboard/approvals/").text

    ask(ann, billing)
    assert decide(signed_in("root", roles=["Admin"])).status_code == 403
    assert decide(lee).status_code == 200


@pytest.mark.one_database
def test_an_approved_search_does_not_grow_with_its_officers_teams(billing, bob):
    lee = signed_in("lee", [billing.team])
    lee.post("/dashboard/people/", about_mia(billing))
    decide(bob)
    set_limit(None, lee.user, None)

    assert "Austin" not in lee.post("/dashboard/people/", about_mia(billing)).text


def test_a_search_an_export_and_an_erasure_each_wait_and_are_carried_out_from_the_list(billing, ann, bob):
    def approved(path, fields, different):
        jobs = Job.objects.count()
        assert "Austin" not in ann.post(path, fields).text
        approval = newest()
        assert EMAIL in bob.get("/dashboard/approvals/").text
        assert "Ask again" in ann.post(path, {"approval": approval.pk}).text
        decide(bob)
        assert "You have now asked" in ann.post(path, fields | different).text
        assert "Ask again" in bob.post(path, {"approval": approval.pk}).text
        assert Job.objects.count() == jobs
        assert str(approval.pk) in ann.get("/dashboard/approvals/").text
        return ann.post(path, {"approval": approval.pk})

    assert "Austin" in approved("/dashboard/people/", about_mia(billing), {"query": "Mia Torres"}).text
    exported = file_of(ann, approved("/dashboard/people/export/", about_mia(billing, 1), about_mia(billing, 1, 3)))
    assert "Mia Torres" in exported
    assert "Austin" not in exported
    done = finish(ann, approved("/dashboard/people/erase/", about_mia(billing), {"ticked": []}))

    assert "approved by bob" in ann.get(done["result"]["next"]).text
    assert ChatSession.objects.get(pk=billing.session.pk).erased_at
    assert AuditEvent.objects.get(action="erased").details["open_requests"] == 3
    assert not Approval.objects.exclude(sealed_act=None).exists()


def test_an_approval_given_while_a_session_was_held_does_not_erase_it(billing, ann, bob, say):
    def hold(verdict):
        ann.post(f"{billing.page}hold/", {"verdict": verdict, "note": "Court"})

    hold("place")
    assert "on legal hold" in ann.post("/dashboard/people/erase/", about_mia(billing)).json()["error"]
    assert not Approval.objects.exists()

    both = about_mia(billing) | {"ticked": [billing.session.id, team_with_a_session("Claims", say).session.id]}
    ann.post("/dashboard/people/erase/", both)
    decide(bob)
    hold("lift")
    assert ann.post("/dashboard/people/erase/", both).status_code == WAITS
    hold("place")
    started = ann.post("/dashboard/people/erase/", both)
    hold("lift")

    assert "lifted after the approval" in finish(ann, started)["error"]


@pytest.mark.one_database
def test_the_other_ways_to_an_erasure_need_approval_too(billing, ann, bob):
    with pytest.raises(CommandError, match="second officer"):
        call_command("erase", EMAIL, "--reason", "Asked", "--yes")

    root, policy = signed_in("root", roles=["Admin"]), Policy.objects.filter(name="General")

    def keep_for(days):
        path = f"/admin/sessions_app/policy/{policy.get().pk}/change/"
        form = form_of(root.get(path)) | {"retention_days": days}
        form.pop("agreed", None)
        root.post(path, form)
        return policy.get().retention_days

    assert keep_for(30) is None
    decide(bob)
    assert [keep_for(1), keep_for(30), keep_for(60)] == [None, 30, 60]

    session = ChatSession.objects.filter(pk=billing.session.pk)
    session.update(on_hold=True, updated_at=timezone.now() - timedelta(61))
    lift = {"verdict": "lift", "note": "Closed", "agreed": "erase"}
    assert ann.post(f"{billing.page}hold/", lift).status_code == WAITS
    assert session.get().on_hold
    decide(bob)
    ann.post(f"{billing.page}hold/", lift)
    assert not session.get().on_hold


@pytest.mark.one_database
def test_a_corrections_value_needs_approval_and_only_what_the_setting_names_does(billing, bob, settings):
    correction = Correction(session=billing.session, kind="hidden", entity_type="PERSON", value_id=1, digest="a")
    correction.text = "Bluebird"
    correction.save()
    root = signed_in("root", roles=["Admin"])

    def is_shown():
        return "Bluebird" in root.post(f"/admin/sessions_app/correction/{correction.pk}/", {"reason": "Terms"}).text

    assert not is_shown()
    decide(bob)
    assert [is_shown(), is_shown()] == [True, False]
    settings.CAMP_REQUIRE_APPROVAL = ["erasures"]
    assert is_shown()


@pytest.mark.django_db(transaction=True)
def test_two_tabs_at_once_use_an_approval_once(billing, ann, bob):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite runs one transaction at a time.")
    ask(ann, billing)
    decide(bob)
    together = Barrier(2)

    def attempt(_):
        together.wait()
        try:
            return bool(reveal(ann.user, billing.session, "Complaint", None))
        except gate.NeedsApproval:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(attempt, range(2))) == [False, True]
