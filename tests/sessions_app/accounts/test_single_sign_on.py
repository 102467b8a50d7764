import html
import re
import socket
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.utils import timezone
from joserfc import jwt
from joserfc.jwk import RSAKey

from camp_site import sign_on
from sessions_app.accounts import actions
from sessions_app.accounts.actions import create_user
from sessions_app.core import events
from sessions_app.core.access import overseen_teams
from sessions_app.gateway.keys import create_key
from sessions_app.management.base import PreparingCommand
from sessions_app.models import AuditEvent, Team
from tests.identity_provider import IdentityProvider
from tests.sessions_app.client import new_client

pytestmark = pytest.mark.one_database


@pytest.fixture(scope="module")
def running_idp():
    with IdentityProvider() as idp:
        yield idp


@pytest.fixture
def idp(running_idp, installed, settings):
    for name in ("CAMP_OIDC_ISSUER", "CAMP_OIDC_CLIENT_ID", "CAMP_OIDC_CLIENT_SECRET"):
        setattr(settings, name, running_idp.environment[name])
    settings.CAMP_OIDC_ROLE_GROUPS = sign_on.role_groups(running_idp.environment)
    running_idp.faults.clear()
    running_idp.set_user("s1", preferred_username="dana", groups=["desk"])
    return running_idp


def begin(client, destination=""):
    page = client.post("/login/sso/", {"next": destination})
    return html.unescape(re.search(r'content="0; url=(.*?)"', page.text)[1])


def sign_in(idp, client, subject="s1", destination="", **claims):
    if claims:
        idp.set_user(subject, **claims)
    return client.get(idp.authorize(begin(client, destination), sub=subject))


def who(client):
    now = client.get("/signed-in/").json()
    return now["user"] and (User.objects.get(pk=now["user"]).username, *now["roles"])


@pytest.mark.both_databases
def test_roles_and_teams_follow_the_groups_of_one_subject(idp, client):
    Team.objects.bulk_create([Team(name="Billing", sign_on_group="b"), Team(name="Cards", sign_on_group="c")])
    response = sign_in(idp, client, destination="/chat/?a=1", preferred_username="dana", groups=["desk", "b", "other"])
    assert (response.url, who(client)) == ("/chat/?a=1", ("dana", "Support"))
    dana = User.objects.get(username="dana")
    dana.teams.create(name="By hand")

    response = sign_in(idp, client, destination="//elsewhere.example", preferred_username="new", groups=["it", "c"])

    assert (response.url, who(client)) == ("/", ("dana", "Admin"))
    assert [team.name for team in dana.teams.all()] == ["By hand", "Cards"]
    assert AuditEvent.objects.filter(action="user_changed").get().details["roles"] == ["Admin"]


def test_an_officers_limit_can_follow_the_groups_from_the_first_sign_in(idp, client, settings):
    billing = Team.objects.create(name="Billing", sign_on_group="b")

    def oversees(*groups):
        sign_in(idp, client, groups=["risk", *groups])
        return overseen_teams(User.objects.get())

    settings.CAMP_OIDC_ALL_TEAMS_GROUPS = ["head office"]
    assert [oversees("b"), oversees("b", "head office"), oversees()] == [{billing.pk}, None, set()]
    settings.CAMP_OIDC_ALL_TEAMS_GROUPS = []
    assert oversees("b", "head office") == set()


@pytest.mark.both_databases
def test_no_name_address_or_other_issuer_takes_over_an_account(idp, client, agent, settings):
    User.objects.update(email="agent@example.org")
    sign_in(idp, client, preferred_username="Agent", email="agent@example.org", groups="risk")
    assert who(client) == ("Agent-2", "Compliance")

    settings.CAMP_OIDC_ISSUER = idp.url.replace("localhost", "127.0.0.1")
    assert who(client) is None
    sign_in(idp, client)
    assert who(client) == ("Agent-3", "Compliance")


def test_a_stranger_is_refused_and_gets_no_account(idp, client):
    response = sign_in(idp, client, groups=["Desk", "desktop"])

    assert (response.status_code, "none of the groups" in response.text) == (403, True)
    assert not User.objects.exists()
    assert AuditEvent.objects.last().details["cause"] == "in no mapped group"


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("claims", "words"),
    [
        ({"groups": ["risk"]}, ""),
        ({"groups": []}, "none of the groups"),
        ({"name": "Dana"}, "none of the groups"),
        ({"_claim_names": {"groups": "src1"}}, "too many"),
    ],
)
def test_demotion_ends_sign_ins_sockets_and_keys(idp, client, claims, words, monkeypatch):
    sign_in(idp, earlier := new_client())
    dana = User.objects.get()
    key = {"Authorization": f"Bearer {create_key(None, dana, 'Bot', 60)[1]}"}
    assert client.get("/v1/models", headers=key).status_code == 200
    published = []
    monkeypatch.setattr(events, "publish_on_commit", lambda *event: published.append(event))

    assert words in sign_in(idp, client, **claims).text

    assert (who(earlier), who(client)) == (None, None if words else ("dana", "Compliance"))
    assert client.get("/v1/models", headers=key).status_code == 401
    assert (events.user_group(dana.pk), {"type": "access.changed"}) in published


def test_a_deactivated_account_stays_out(idp, client):
    sign_in(idp, new_client())
    User.objects.update(is_active=False)

    assert "deactivated" in sign_in(idp, client).text
    assert who(client) is None


@pytest.mark.both_databases
def test_such_an_account_never_has_a_password(idp, client):
    sign_in(idp, client, groups=["it"], preferred_username="dana")
    dana = User.objects.get()
    assert client.get(f"/admin/auth/user/{dana.pk}/password/").status_code == 404
    assert "no password in CAMP" in client.get("/two-step/", follow=True).text
    actions.set_password(dana, dana, "password")

    client.post("/login/", {"username": "dana", "password": "password"})

    assert who(client) is None


def test_an_answer_works_once_in_time_and_in_the_browser_that_asked(idp, client):
    first, second, late = (idp.authorize(begin(client), sub="s1") for _ in range(3))

    assert new_client().get(first).status_code == 400
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert client.get(late).status_code == 400
    assert [client.get(answer).status_code for answer in (first, second, first)] == [302, 302, 400]


def test_pkce_makes_a_code_useless_in_another_attempt(idp, client):
    stolen = re.search(r"code=\w+", idp.authorize(begin(new_client()), sub="s1"))[0]

    response = client.get(re.sub(r"code=\w+", stolen, idp.authorize(begin(client), sub="s1")))

    assert ("rejected the code" in response.text, who(client)) == (True, None)


def test_only_a_sound_id_token_signs_in(idp):
    key, forger = (RSAKey.generate_key(2048, {"kid": "k"}) for _ in range(2))
    idp.faults["/jwks"] = lambda _: {"keys": [key.as_dict(private=False)]}

    def status(signer=key, **changes):
        address = begin(client := new_client())
        now = int(timezone.now().timestamp())
        claims = {"iss": idp.url, "sub": "s1", "aud": "camp", "iat": now, "exp": now + 60, "groups": ["desk"]}
        claims |= {"nonce": re.search(r"nonce=([^&]+)", address)[1]} | changes
        token = signer and jwt.encode({"alg": "RS256", "kid": "k"}, {k: v for k, v in claims.items() if v}, signer)
        idp.faults["/oauth2/token"] = lambda answer: answer | {"id_token": token}
        return client.get(idp.authorize(address, sub="s1")).status_code

    wrong = {"iss": "https://other.example", "aud": "other", "nonce": "other", "exp": 1, "sub": "x" * 256}
    assert status() == 302
    assert status(forger) == status(None) == 502
    for name, value in wrong.items():
        assert status(**{name: value}) == status(**{name: None}) == 502, name


def test_groups_may_come_from_userinfo_about_the_same_person(idp, client):
    idp.faults["/userinfo"] = lambda answer: {"sub": "s2", "groups": ["it"]}
    assert sign_in(idp, client, preferred_username="dana").status_code == 502

    idp.faults["/userinfo"] = lambda answer: answer | {"groups": ["it"]}
    sign_in(idp, client)
    assert who(client) == ("dana", "Admin")


@pytest.mark.parametrize("path", ["/.well-known/openid-configuration", "/jwks", "/oauth2/token", "/userinfo"])
def test_a_failing_provider_takes_nothing_away(idp, client, path):
    sign_in(idp, client)
    idp.set_user("s1", name="With no groups in the token")
    answer = idp.authorize(begin(client), sub="s1")
    idp.faults[path] = lambda _: 503

    response = client.get(answer)

    assert (response.status_code, "status 503" in response.text, who(client)) == (502, True, ("dana", "Support"))


def test_a_provider_that_is_down_or_declines_is_explained(idp, client, settings):
    assert "did not sign you in" in client.get(idp.authorize(begin(client), action="deny")).text
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.CAMP_OIDC_ISSUER = f"http://127.0.0.1:{closed.getsockname()[1]}"

        assert "cannot be reached" in client.post("/login/sso/").text
        assert client.get("/login/").status_code == 200


@pytest.mark.both_databases
def test_the_command_lets_one_account_past_the_password_switch_for_a_while(idp, client, agent, settings, monkeypatch):
    monkeypatch.setattr(PreparingCommand, "prepare_database", lambda _: None)
    create_user("other", "password", ["Admin"])
    client.force_login(agent)
    settings.CAMP_PASSWORD_SIGN_IN = False

    def with_password(username):
        client.post("/login/", {"username": username, "password": "password"})
        return who(client)

    assert (who(client), with_password("agent"), 'type="password"' in client.get("/login/").text) == (None, None, False)
    User.objects.filter(pk=agent.pk).update(is_active=False)
    with pytest.raises(CommandError, match="deactivated"):
        call_command("allow_password", "agent")
    call_command("allow_password", "agent", "--make-admin")

    assert 'type="password"' in client.get("/login/").text
    assert (with_password("other"), with_password("agent")) == (None, ("agent", "Support", "Admin"))
    assert AuditEvent.objects.get(action="password_allowed").details == {"user": "agent", "minutes": 60}
    with time_machine.travel(timezone.now() + timedelta(minutes=61)):
        assert (who(client), with_password("agent")) == (None, None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"CAMP_OIDC_CLIENT_SECRET": ""}, "needs CAMP_OIDC_CLIENT_SECRET"),
        ({"CAMP_OIDC_ISSUER": "http://id.example"}, "https"),
        ({"CAMP_OIDC_ADMIN_GROUP": " ; "}, "refuse everybody"),
        ({"CAMP_PASSWORD_SIGN_IN": "no"}, "on or off"),
        ({"CAMP_OIDC_ISSUER": "", "CAMP_OIDC_CLIENT_ID": "", "CAMP_OIDC_CLIENT_SECRET": ""}, "nobody could sign in"),
        ({"CAMP_TOTP_ROLES": "admin, officer"}, "must list roles"),
    ],
)
def test_a_wrong_setting_stops_camp(changes, words):
    environ = dict.fromkeys(("CAMP_OIDC_CLIENT_ID", "CAMP_OIDC_CLIENT_SECRET", "CAMP_OIDC_ADMIN_GROUP"), "a")
    environ |= {"CAMP_OIDC_ISSUER": "https://id.example", "CAMP_PASSWORD_SIGN_IN": "off"} | changes

    with pytest.raises(ImproperlyConfigured, match=words):
        sign_on.password_sign_in(environ), sign_on.totp_roles(environ)
