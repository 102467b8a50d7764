import json
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.apps import apps
from django.db.models import Q
from django.utils import timezone

from camp_site.asgi import application
from sessions_app import audit
from sessions_app.accounts.actions import create_user
from sessions_app.accounts.limits import set_limit
from sessions_app.accounts.teams import save_team
from sessions_app.audit import selectors as trail
from sessions_app.chat.actions import start_session
from sessions_app.core.access import overseen_sessions, overseen_teams
from sessions_app.core.jobs import run_job
from sessions_app.delivery.actions import retry_failed
from sessions_app.models import Alert, Article, AuditEvent, ChatSession, Correction, Delivery, Job, Policy, Team
from sessions_app.pipeline.alerts.raising import raise_alert
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import Draft
from sessions_app.policies.what_if import start_replay
from sessions_app.privacy.erasure import apply_retention
from sessions_app.tasks import WORKS
from tests.sessions_app.browser_forms import form_of
from tests.sessions_app.officers import EMAIL, file_of, finish, signed_in, team_with_a_session

ABOUT_MIA = {"query": EMAIL, "reason": "Her request"}


@pytest.fixture
def billing(say):
    return team_with_a_session("Billing", say)


@pytest.fixture
def claims(say):
    return team_with_a_session("Claims", say)


@pytest.fixture
def lee(billing, claims):
    return signed_in("lee", [billing.team])


def traces_of(desk, text):
    return [mark for mark in (desk.session.id.hex[:8], desk.team.name, desk.agent.username) if mark in text]


def test_an_admin_sets_a_limit_and_nothing_but_lifting_it_widens_the_view(billing, lee):
    root = signed_in("root", roles=["Admin"])
    path = f"/admin/auth/user/{lee.user.pk}/change/"

    def save(**changes):
        fields = {name: value for name, value in (form_of(root.get(path)) | changes).items() if value is not None}
        return root.post(path, fields).status_code, overseen_teams(lee.user)

    assert save(oversees=None, overseen_teams=None, opened_with=None) == (302, {billing.team.pk})
    billing.team.is_retired = True
    save_team(root.user, billing.team, [])
    assert save() == (302, set())
    billing.team.is_retired = False
    save_team(root.user, billing.team, [])
    assert list(overseen_sessions(lee.user)) == [billing.session]
    assert save(overseen_teams=None) == (302, set())
    assert "You oversee no team" in lee.get("/dashboard/").text
    assert save(oversees="all") == (302, None)
    assert save(overseen_teams=billing.team.pk) == (200, None)
    changes = AuditEvent.objects.filter(action="limit_changed").order_by("number")
    assert [row.details["oversees"] for row in changes] == [["Billing"], [], "every team"]


def test_no_page_search_or_export_holds_a_trace_of_another_team(billing, claims, lee):
    ann = signed_in("ann")
    for desk in (billing, claims):
        Article.objects.create(team=desk.team, title="Contacts", text=f"Write to {EMAIL}.")
        ann.post(f"{desk.page}reveal/", {"reason": "Checking"})
        raise_alert(Alert.Kind.HIGH_EXPOSURE, desk.session, "Exposure is high.", {})
    ChatSession.objects.update(exposure=3, exposure_band="CRITICAL", identifying_left=1)
    everything = {"take": "all", "reason": "Training"}
    finish(ann, ann.post("/dashboard/fine-tuning/export/", everything))

    def seen_by(client):
        pages = ["", "queue/", "alerts/", "audit/", "fine-tuning/"]
        return [
            *(client.get(f"/dashboard/{page}").text for page in pages),
            client.post("/dashboard/people/", ABOUT_MIA).text,
            file_of(client, client.post("/dashboard/audit/export/", {"format": "jsonl"})),
            file_of(client, client.post("/dashboard/evidence/", {"format": "json"})),
        ]

    limited = seen_by(lee)
    assert all(traces_of(claims, text) for text in seen_by(ann))
    assert all(traces_of(billing, text) for text in limited)
    assert [traces_of(claims, text) for text in limited] == [[]] * len(limited)
    report = json.loads(limited[-1])
    totals = {row["Figure"]: row["Count"] for row in report["tables"]["Summary"]}
    assert [totals[name] for name in ("Sessions started", "Messages screened", "Requests to providers")] == [1, 1, 1]
    assert report["limited_to"] == "Billing"
    assert list(lee.get("/dashboard/fine-tuning/").context["data_sets"]) == []
    assert file_of(lee, lee.post("/dashboard/fine-tuning/export/", everything)).count("\n") == 1

    theirs = ABOUT_MIA | {"ticked": f"{claims.session.id} 1"}
    assert lee.post("/dashboard/people/preview/", theirs).status_code == 400
    for act in ("export", "erase"):
        assert "not in your teams" in finish(lee, lee.post(f"/dashboard/people/{act}/", theirs))["error"]


def test_the_pages_of_the_trail_hold_each_of_an_officer_s_rows_once_and_in_order(billing, claims):
    sales = Team.objects.create(name="Sales")
    sales.members.add(seller := create_user("seller", "password", ["Support"]))
    sold, lee = start_session(seller, billing.session.policy), signed_in("lee", [billing.team, sales])
    about = [billing.session.id, claims.session.id, sold.id, None] * 20
    audit.record_each(audit.Action.NOTE_ADDED, lee.user, [(session, {}) for session in about])
    theirs = Q(session_id__in=[billing.session.id, sold.id]) | Q(session_id=None, actor="lee")

    for asked, meant in [
        ({}, Q()),
        ({"action": "note_added"}, Q(action="note_added")),
        ({"actor": "LEE"}, Q(actor="lee")),
    ]:
        pages = [lee.get("/dashboard/audit/", asked | {"page": page}).context["page"] for page in (1, 2, 3, 4)]
        expected = list(AuditEvent.objects.filter(theirs, meant).order_by("-number"))
        assert [row for page in pages for row in page.rows] == expected == list(trail.audit_trail(lee.user, asked))
        assert [(page.number, page.has_next) for page in pages] == [(1, True), (2, True), (3, False), (4, False)]


def test_an_upgrade_gives_stored_rows_the_teams_that_new_rows_get(billing, claims, lee):
    finish(lee, lee.post("/dashboard/people/erase/", ABOUT_MIA | {"ticked": f"{billing.session.id} 1"}))
    rows = AuditEvent.objects.order_by("number").values_list("action", "team_id")
    as_written = list(rows)
    AuditEvent.objects.update(team_id=None)

    import_module("sessions_app.migrations.0024_teams_of_audit_rows").copy_teams(apps, None)

    assert list(rows.all()) == as_written
    assert {("erased", billing.team.pk), ("request_sent", claims.team.pk)} < set(as_written)


def test_a_limited_admin_retries_and_counts_only_their_teams_deliveries(billing, claims):
    for desk in (billing, claims):
        alert = Alert.objects.create(kind="critical", team=desk.team)
        Delivery.objects.create(channel="webhook", alert=alert, error="The receiver answered 500.")

    assert retry_failed(signed_in("lee", [billing.team], ["Admin"]).user) == 1
    assert Delivery.objects.exclude(due_at=None).get().alert.team == billing.team


def test_a_limit_reaches_files_already_made_and_jobs_that_wait(billing, claims):
    ann = signed_in("ann")

    def start():
        return ann.post("/dashboard/audit/export/", {"format": "csv"})

    whole = finish(ann, start())["result"]["file"]["url"]
    set_limit(None, ann.user, [billing.team])
    own, waiting = finish(ann, start())["result"]["file"]["url"], start()
    assert [ann.get(url).status_code for url in (whole, own)] == [404, 200]
    set_limit(None, ann.user, [billing.team, claims.team])
    assert "have changed" in finish(ann, waiting)["error"]
    set_limit(None, ann.user, [claims.team])
    assert ann.get(own).status_code == 404


def test_a_limited_erasure_leaves_the_policies_of_other_teams_and_says_so(billing, claims, lee):
    rules = replace(billing.session.policy.rules, always_hidden=(EMAIL,))
    for name, teams in {"Own": [billing.team], "Shared": [billing.team, claims.team], "Open": []}.items():
        save_policy(None, None, Draft(name, rules, teams=teams))
    asked = ABOUT_MIA | {"ticked": billing.session.id}

    assert "Shared" not in lee.post("/dashboard/people/preview/", asked).text
    receipt = finish(lee, lee.post("/dashboard/people/erase/", asked))["result"]["next"]

    assert {policy.name for policy in Policy.objects.all() if policy.hidden_terms} == {"Shared", "Open"}
    assert "The officer is limited to Billing" in signed_in("bea", [billing.team]).get(receipt).text
    assert signed_in("cat", [claims.team]).get(receipt).status_code == 404


def test_retention_gives_each_team_its_own_receipt(billing, lee):
    Policy.objects.update(retention_days=1)
    ChatSession.objects.update(updated_at=timezone.now() - timedelta(2))
    apply_retention()

    assert not ChatSession.objects.filter(erased_at=None).exists()
    [receipt] = lee.get("/dashboard/audit/?action=erased").context["page"].rows
    assert receipt.details["sessions"] == 1
    assert f"/dashboard/receipts/{receipt.number}/" in lee.get(billing.page).text


def test_a_limited_admin_has_only_their_teams_corrections_replays_and_deliveries(billing, claims):
    for desk in (billing, claims):
        alert = Alert.objects.create(kind=Alert.Kind.HIGH_EXPOSURE, session=desk.session, team=desk.team)
        Delivery.objects.create(alert=alert, channel="webhook", due_at=None)
    root = signed_in("root", [billing.team], ["Admin"])
    made = [Correction.objects.create(session=desk.session, kind="hidden", value_id=1) for desk in (billing, claims)]
    job = start_replay(root.user, None, billing.session.policy.rules, 30, all_policies=True)
    run_job(job.id, WORKS)

    assert [group["count"] for group in root.get("/admin/sessions_app/correction/").context["groups"]] == [1]
    assert [root.get(f"/admin/sessions_app/correction/{one.pk}/").status_code for one in made] == [200, 404]
    assert Job.objects.get().result["sessions"] == 1
    deliveries = root.get("/admin/sessions_app/recipient/").context["page"].rows
    assert {delivery.alert.team for delivery in deliveries} == {billing.team}


@pytest.mark.django_db(transaction=True)
def test_open_sockets_follow_the_limit(billing, claims, lee, say):
    cookie = lee.cookies.output(attrs=[], header="").encode()
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie)]

    async def opened(path):
        socket = ApplicationCommunicator(application, {"type": "websocket", "path": path, "headers": headers})
        await socket.send_input({"type": "websocket.connect"})
        assert (await socket.receive_output(10))["type"] == "websocket.accept"
        return socket

    async def watch():
        overview, page = await opened("/ws/dashboard/"), await opened(f"/ws{billing.page}")
        await sync_to_async(say)("She has diabetes, and her SSN is 512-34-7891.", to=claims.session)
        await overview.send_input({"type": "websocket.receive", "text": '{"type": "ping"}'})
        assert "pong" in (await overview.receive_output(10))["text"]

        billing.team.is_retired = True
        await sync_to_async(save_team)(None, billing.team, [])
        assert (await page.receive_output(10))["code"] == 4401
        assert "changed" in (await overview.receive_output(10))["text"]

        await sync_to_async(set_limit)(None, lee.user, [claims.team])
        assert "changed" in (await overview.receive_output(10))["text"]
        await sync_to_async(say)("Thank you.", to=claims.session)
        assert "changed" in (await overview.receive_output(10))["text"]
        for socket in (overview, page):
            await socket.send_input({"type": "websocket.disconnect", "code": 1000})
            await socket.wait(10)

    async_to_sync(watch)()
