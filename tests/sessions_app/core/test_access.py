"""Every route and socket against every role. A new route fails here until it is in the table."""

import re

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth import SESSION_KEY
from django.urls import URLResolver
from django.utils import timezone

from camp_site.asgi import application
from camp_site.urls import socket_patterns, urlpatterns
from sessions_app.accounts.actions import create_user
from sessions_app.accounts.limits import set_limit
from sessions_app.chat.actions import start_session
from sessions_app.core.jobs import file_result, run_job, start_job
from sessions_app.models import Approval, Article, AuditEvent, ChatSession, Job, SavedPrompt, Team, Wording
from sessions_app.privacy.erasure import erase_person
from tests.sessions_app.client import new_client

NOBODY, OWNER, OTHER_AGENT, COMPLIANCE, ADMIN, NO_ROLE, TEAM_OFFICER, OTHER_OFFICER = WHO = (
    "signed out",
    "owner",
    "Support",
    "Compliance",
    "Admin",
    "no role",
    "Compliance, limited to the session's team",
    "Compliance, limited to another team",
)
SIGNED_IN = set(WHO) - {NOBODY}
AGENTS = {OWNER, OTHER_AGENT}
OVERSEERS = {COMPLIANCE, ADMIN}

PAGES = {
    "": SIGNED_IN,
    "login/": set(WHO),
    "logout/": set(WHO),
    "signed-in/": set(WHO),
    "password/": SIGNED_IN,
    "two-step/": SIGNED_IN,
    "two-step/set-up/": SIGNED_IN,
    # Without a right password before it, it only redirects.
    "login/code/": set(WHO),
    # Not found without an identity provider.
    "login/sso/": set(),
    "login/sso/callback/": set(),
    "healthz": set(WHO),
    "readyz": set(WHO),
    # It takes a token, and no sign-in.
    "metrics": set(),
    # They take an API key, and no sign-in.
    "^v1/chat/completions/?$": set(),
    "^v1/models/?$": set(),
    "v1/models/<path:name>": set(),
    "^v1(?:/|$)": set(),
    "chat/": AGENTS,
    "chat/new/": AGENTS,
    "chat/model/": AGENTS,
    "chat/files/": AGENTS,
    "chat/preview/": AGENTS,
    "chat/sessions/": AGENTS,
    "chat/<uuid:session_id>/": {OWNER},
    "chat/<uuid:session_id>/preview/": {OWNER},
    "chat/<uuid:session_id>/rename/": {OWNER},
    "chat/<uuid:session_id>/archive/": {OWNER},
    "chat/<uuid:session_id>/turns/<int:index>/sent/": {OWNER},
    "articles/<int:article_id>/": {OWNER},
    "chat/<uuid:session_id>/corrections/": {OWNER},
    "chat/<uuid:session_id>/hide/": {OWNER},
    "chat/<uuid:session_id>/lift/": {OWNER},
    "chat/<uuid:session_id>/protect/": {OWNER},
    "chat/<uuid:session_id>/values/<int:value_id>/": {OWNER},
    "chat/<uuid:session_id>/values/<int:value_id>/share/": {OWNER},
    "chat/<uuid:session_id>/values/<int:value_id>/unshare/": {OWNER},
    "chat/prompts/": AGENTS,
    "chat/prompts/<int:prompt_id>/": {OWNER},
    "prompts/": AGENTS | {ADMIN},
    "prompts/new/": AGENTS | {ADMIN},
    "prompts/<int:prompt_id>/": {OWNER},
    "prompts/<int:prompt_id>/delete/": {OWNER, ADMIN},
    "dashboard/": OVERSEERS,
    "dashboard/queue/": OVERSEERS,
    "dashboard/alerts/": OVERSEERS,
    "dashboard/alerts/acknowledge/": OVERSEERS,
    "dashboard/approvals/": OVERSEERS,
    "dashboard/approvals/<uuid:approval_id>/decide/": {COMPLIANCE},
    "dashboard/approvals/<uuid:approval_id>/withdraw/": OVERSEERS,
    "dashboard/audit/": OVERSEERS,
    "dashboard/audit/verify/": OVERSEERS,
    "dashboard/audit/export/": {COMPLIANCE},
    "dashboard/sessions/<uuid:session_id>/": OVERSEERS,
    "dashboard/sessions/<uuid:session_id>/requests/<int:number>/": OVERSEERS,
    "dashboard/sessions/<uuid:session_id>/reveal/": OVERSEERS,
    "dashboard/sessions/<uuid:session_id>/review/": {COMPLIANCE},
    "dashboard/fine-tuning/": {COMPLIANCE},
    "dashboard/fine-tuning/export/": {COMPLIANCE},
    "dashboard/evidence/": {COMPLIANCE},
    "dashboard/sessions/<uuid:session_id>/hold/": {COMPLIANCE},
    "dashboard/people/": {COMPLIANCE},
    "dashboard/people/export/": {COMPLIANCE},
    "dashboard/people/preview/": {COMPLIANCE},
    "dashboard/people/erase/": {COMPLIANCE},
    "dashboard/receipts/<int:number>/": {COMPLIANCE},
    "jobs/<uuid:job_id>/": {ADMIN},
    "jobs/<uuid:job_id>/file/": {ADMIN},
    # It stands for each of the routes under it.
    "admin/": {ADMIN},
}
SOCKETS = {
    "ws/chat/<uuid:session_id>/": {OWNER},
    "ws/dashboard/": OVERSEERS,
    "ws/dashboard/sessions/<uuid:session_id>/": OVERSEERS,
    "": set(),
}


def with_limited_officers(table):
    """They get in where Compliance does. But an address that names a thing is only for the officer of its team."""
    return {
        route: who | {TEAM_OFFICER} | (set() if "<" in route else {OTHER_OFFICER}) if COMPLIANCE in who else who
        for route, who in table.items()
    }


@pytest.fixture
def users(agent, session, say):
    say("My name is Michael Torres.")
    roles = {name: create_user(name, "password", [name]) for name in (OTHER_AGENT, COMPLIANCE, ADMIN)}
    billing, gone = agent.teams.create(name="Billing"), start_session(agent, session.policy)
    ChatSession.objects.update(team=billing)
    erase_person(None, [gone], {str(gone.id): []}, "nobody@example.org", "A receipt to open")
    for name, team in {TEAM_OFFICER: billing, OTHER_OFFICER: Team.objects.create(name="Claims")}.items():
        roles[name] = create_user(name, "password", [COMPLIANCE])
        set_limit(None, roles[name], [team])
    # The admin's own, and over, so that no post here changes it.
    asked = {"requester": roles[ADMIN], "needs_every_team": False, "expires_at": timezone.now()}
    Approval.objects.create(kind="reveal", **asked).teams.add(billing)
    Article.objects.create(team=billing, title="Refunds", text="Within 30 days.")
    job = start_job(roles[ADMIN], Job.Kind.WHAT_IF, {})
    run_job(job.id, {job.kind: lambda *_: file_result("a.txt", "text/plain", "a")})
    return {NOBODY: None, OWNER: agent, NO_ROLE: create_user("none", "password", []), **roles}


def client_of(user):
    """Signing in costs as much as a page, so a user keeps one client and signs in only when signed out."""
    if not user:
        return new_client()
    client = vars(user).setdefault("client", new_client())
    if SESSION_KEY not in client.session:
        client.force_login(user)
    return client


def path_of(route, session):
    known = route.replace("<uuid:session_id>", str(session.id)).replace("<int:index>", "0")
    known = known.replace("<uuid:job_id>", str(Job.objects.earliest("created_at").id))
    known = known.replace("<uuid:approval_id>", str(Approval.objects.get().id))
    known = known.replace("<int:article_id>", str(Article.objects.get().id))
    if "<int:prompt_id>" in known:
        # A new one each time, since a post may delete it.
        prompt = SavedPrompt(team=Team.objects.get(name="Billing"))
        prompt.write(Wording("Refund", "", "Explain our refunds."))
        prompt.save()
        known = known.replace("<int:prompt_id>", str(prompt.pk))
    known = known.replace("receipts/<int:number>", f"receipts/{AuditEvent.objects.get(action='erased').number}")
    return "/" + re.sub(r"\(\?P<.*\)|<.*?>", "1", known.replace("(?:/|$)", "/")).strip("^?$")


def routes_under(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes_under(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern).lstrip("^")


def gets_in(user, path):
    responses = [client_of(user).get(path), client_of(user).post(path)]
    return any(
        response.status_code not in (401, 403, 404, 405) and "login/?next=" not in response.get("Location", "")
        for response in responses
    )


async def connects(path, cookie):
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie.encode())]
    socket = ApplicationCommunicator(application, {"type": "websocket", "path": path, "headers": headers})
    await socket.send_input({"type": "websocket.connect"})
    answer = await socket.receive_output(10)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(10)
    return answer["type"] == "websocket.accept"


def test_the_tables_name_every_route():
    assert set(PAGES) == {str(pattern.pattern) for pattern in urlpatterns}
    assert set(SOCKETS) == {str(pattern.pattern) for pattern in socket_patterns}


def test_each_page_admits_exactly_its_roles(users, session):
    admitted = {route: {who for who in WHO if gets_in(users[who], path_of(route, session))} for route in PAGES}

    assert admitted == with_limited_officers(PAGES)


@pytest.mark.one_database
def test_nobody_but_an_admin_gets_past_any_admin_route(users, session):
    routes = [route for route in routes_under(urlpatterns) if route.startswith("admin/") and "logout" not in route]
    assert len(routes) > 10
    for who in set(WHO) - PAGES["admin/"]:
        for route in routes:
            response = client_of(users[who]).get(path_of(route, session), follow=True)
            assert response.status_code == 403 or response.request["PATH_INFO"] == "/login/", (who, route)


@pytest.mark.django_db(transaction=True)
def test_each_socket_admits_exactly_its_roles(users, session):
    cookies = {who: client_of(user).cookies.output(attrs=[], header="") for who, user in users.items()}
    admitted = {
        route: {who for who in WHO if async_to_sync(connects)(path_of(route, session), cookies[who])}
        for route in SOCKETS
    }

    assert admitted == with_limited_officers(SOCKETS)
