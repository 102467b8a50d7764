"""deploy/nginx.conf, in a real nginx, before a real `camp serve`."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import uuid
from pathlib import Path

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from camp_site.proxy import public_origin
from sessions_app.gateway.limits import LARGEST_BODY
from tests.server import PASSWORD, Server, camp, eventually
from tests.services import free_port

EXAMPLE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@pytest.fixture(scope="module")
def web(tmp_path_factory, provider_settings):
    settings = {"CAMP_PUBLIC_URL": f"https://localhost:{free_port()}", "CAMP_LOG_FORMAT": "json"}
    with Server(tmp_path_factory.mktemp("proxied") / "data", **settings, **provider_settings) as running:
        running.public_url = settings["CAMP_PUBLIC_URL"]
        yield running


@pytest.fixture(scope="module")
def browser(web):
    """Signed in through nginx."""
    if not NGINX and not os.environ.get("CI"):
        pytest.skip("nginx is not installed")
    folder, port = web.data_dir.parent, int(web.public_url.rpartition(":")[2])
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=localhost"
    subprocess.run([*command.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=folder, check=True)
    example = (
        EXAMPLE.read_text()
        .replace("web:8000", f"127.0.0.1:{web.port}")
        .replace("listen 80;", f"listen 127.0.0.1:{free_port()};")
        .replace("listen 443 ", f"listen 127.0.0.1:{port} ")
        .replace("/etc/nginx/tls", str(folder))
    )
    spools = "".join(f"{kind}_temp_path spool;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = folder / "nginx.conf"
    config.write_text(f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {spools}\n{example} }}")
    nginx = subprocess.Popen([NGINX, "-p", folder, "-c", config, "-e", "stderr"])
    try:
        eventually(lambda: listens(port))
        # Anything that nginx tried to spool would now fail.
        (folder / "spool").rmdir()
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(folder / "certificate.pem")
            session.get(web.public_url + "/login/")
            post(session, web, "/login/", {"username": "admin", "password": PASSWORD})
            yield session
    finally:
        nginx.terminate()
        nginx.wait(10)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def post(browser, web, path, data=None, origin=None):
    headers = {"X-CSRFToken": browser.cookies["csrftoken"], "Origin": origin or web.public_url}
    return browser.post(web.public_url + path, data, headers=headers, timeout=30)


def open_chat(browser, web, origin):
    session_id = post(browser, web, "/chat/new/").json()["id"]
    context = ssl.create_default_context(cafile=browser.verify)
    # This client reads and writes from two threads, and TLS 1.3's late session tickets can then stall its handshake.
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    return connect(
        f"{web.public_url.replace('https', 'wss')}/ws/chat/{session_id}/",
        ssl=context,
        open_timeout=45,
        origin=origin,
        additional_headers={"Cookie": f"sessionid={browser.cookies['sessionid']}"},
        proxy=None,
        legacy=True,
    )


def test_signing_in_gives_secure_cookies_and_hsts(browser, web):
    page = browser.get(web.public_url + "/chat/", allow_redirects=False)

    assert page.status_code == 200
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert {cookie.name: cookie.secure for cookie in browser.cookies} == {"csrftoken": True, "sessionid": True}


def test_a_message_is_answered_over_tls_and_not_logged(browser, web, provider):
    with open_chat(browser, web, web.public_url) as chat:
        chat.send(json.dumps({"type": "sync", "after": 0}))
        chat.send(json.dumps({"type": "send", "id": str(uuid.uuid4()), "text": "My name is Michael Torres."}))
        while not any(turn["status"] == "done" for turn in json.loads(chat.recv(45)).get("turns", [])):
            pass

    assert "Torres" not in web.log_path.read_text()


def test_other_origins_can_neither_post_nor_open_a_socket(browser, web):
    for origin in ("https://localhost", web.public_url.replace("https", "http"), "null"):
        assert post(browser, web, "/chat/new/", origin=origin).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            open_chat(browser, web, origin)


def test_large_bodies_pass_the_proxy_without_touching_its_disk(browser, web):
    assert post(browser, web, "/chat/new/", {"padding": "x" * 2_000_000}).ok
    assert len(browser.get(web.public_url + "/static/plotly/plotly.min.js").content) > 1_000_000
    assert post(browser, web, "/chat/new/", {"padding": "x" * 12_000_000}).status_code == 413


def test_the_gateway_answers_in_json_through_the_proxy_and_beside_it(browser, web):
    page = post(browser, web, "/admin/sessions_app/apikey/add/", {"owner": 1, "name": "Helpdesk"}).text
    headers = {"Authorization": "Bearer " + re.search(r"sk-camp-\w+", page)[0]}
    url = web.public_url + "/v1"

    assert url in page
    assert browser.get(url + "/models", headers=headers).json()["data"]
    chunks = (b"x" * 100_000 for _ in range(15))
    assert browser.post(url + "/embeddings", chunks, headers=headers).json()["error"]["code"] == "unsupported_route"
    too_long = b"x" * (LARGEST_BODY + 1)
    direct = requests.post(web.url + "/v1/embeddings", too_long, headers={"Connection": "close"}, timeout=30).json()
    assert browser.post(url + "/embeddings", too_long).json() == direct
    assert browser.post(url + "/embeddings", iter([too_long])).json() == direct
    assert url in requests.get(web.url + "/v1/models", headers=headers, timeout=30).json()["error"]["message"]


def test_plain_http_is_redirected_but_probes_are_not(web):
    def get(path, **headers):
        return requests.get(web.url + path, headers=headers, allow_redirects=False, timeout=30)

    assert get("/login/").headers["Location"] == web.public_url + "/login/"
    assert get("/login/", Host="web-2:8000", **{"X-Forwarded-Proto": "https"}).status_code == 400
    assert get("/healthz", Host="web-2:8000").text == "ok"
    assert get("/readyz", Host="web-2:8000").json() == {"ready": True, "down": []}


def test_the_deployment_check_is_clean_only_behind_a_proxy(tmp_path):
    check = (tmp_path, "check", "--deploy", "--fail-level", "WARNING")
    key = {"CAMP_MASTER_KEY": "a master key for tests alone"}

    assert "no issues" in camp(*check, **key, CAMP_PUBLIC_URL="https://camp.example.com").stdout
    assert "security.W012" in camp(*check, **key).stderr


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Camp.Example.com:443/ ", "https://camp.example.com"),
        ("https://camp.example.com:8443", "https://camp.example.com:8443"),
        ("https://[::1]", "https://[::1]"),
        ("", ""),
    ],
)
def test_the_address_is_written_as_a_browser_would(typed, origin):
    assert public_origin(typed) == origin


@pytest.mark.parametrize("typed", ["camp.example.com", "http://camp", "https://camp/chat", "https://camp:99999"])
def test_an_address_that_cannot_work_is_refused(typed):
    with pytest.raises(ImproperlyConfigured, match="CAMP_PUBLIC_URL"):
        public_origin(typed)
