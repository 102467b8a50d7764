"""What any call under /v1 gets from a real server."""

import http.client
import json
import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import requests
from django.db import OperationalError
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from sessions_app.gateway.envelope import as_gateway_error
from sessions_app.gateway.limits import LARGEST_BODY
from tests.server import Visitor, camp

pytestmark = pytest.mark.both_databases


@pytest.fixture(scope="module")
def secret(server):
    made = camp(server.data_dir, "create_api_key", "Admin", "--name", "Envelope", **server.settings)
    assert made.returncode == 0, made.stderr
    return made.stdout.split()[-1]


def error_of(response, status):
    assert (response.status_code, response.headers["x-should-retry"]) == (status, "false")
    assert set(response.json()["error"]) == {"message", "type", "param", "code"}
    assert "Set-Cookie" not in response.headers
    return response.json()["error"]["message"]


def test_openai_s_client_lists_models_and_is_told_what_is_not_served(server, secret):
    with openai.OpenAI(base_url=server.url + "/v1", api_key=secret) as sdk:
        assert "Support" in [model.id for model in sdk.models.list()]
        assert sdk.models.retrieve("support").id == "Support"
        with pytest.raises(openai.NotFoundError, match="does not support /v1/responses"):
            sdk.responses.create(model="Support", input="Hello")
        with pytest.raises(openai.NotFoundError, match="does not support /v1/files"):
            sdk.files.create(file=b"Hello", purpose="batch")
        with pytest.raises(openai.AuthenticationError):
            sdk.with_options(api_key=secret[:-1]).models.list()


def test_a_cookie_is_no_key_and_a_key_is_no_cookie(server, secret):
    with Visitor(server.url, "admin") as admin:
        for path in ("/v1", "/v1/", "/v1/models", "/v1/chat/completions", f"/v1/models?api_key={secret}"):
            for method in ("GET", "POST"):
                assert "Bearer" in error_of(admin.request(method, path), 401)
    headers = {"Authorization": f"Bearer {secret}"}
    assert "/login/" in requests.get(server.url + "/chat/", headers=headers, timeout=30).url
    assert secret not in server.log_path.read_text()


def test_every_mistake_gets_json(server, secret):
    def call(method, path, data=None, **headers):
        headers["Authorization"] = f"bearer  {secret}"
        return requests.request(method, server.url + path, data=data, headers=headers, timeout=30)

    def chunks(size):
        return iter([b"x" * (size // 2)] * 2)

    assert "only GET" in error_of(call("DELETE", "/v1/models/Support"), 405)
    assert "Torres" not in error_of(call("GET", "/v1/Torres%0A%00%ff"), 404)
    assert "CAMP_ALLOWED_HOSTS" in error_of(call("GET", "/v1/models", Host="elsewhere.example"), 400)
    assert error_of(call("POST", "/v1/embeddings", chunks(LARGEST_BODY)), 404)
    assert "2,097,152" in error_of(call("POST", "/v1/embeddings", chunks(LARGEST_BODY + 2)), 413)
    assert call("POST", "/login/", chunks(2)).status_code == 411


def test_a_long_body_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("POST", "/v1/chat/completions", headers={"Content-Length": str(LARGEST_BODY + 1)})

    assert json.load(connection.getresponse())["error"]["code"] == "request_too_large"
    connection.close()


def test_two_posts_at_once_make_one_key_whose_rate_holds(server):
    form = {"owner": 1, "name": "Twice", "requests_a_minute": 1, "submission": secrets.token_urlsafe()}
    with Visitor(server.url, "admin") as admin, ThreadPoolExecutor() as pool:
        pages = pool.map(lambda _: admin.post("/admin/sessions_app/apikey/add/", form).text, range(2))
        [secret] = {re.search(r"sk-camp-\w+", page)[0] for page in pages}
        first, second = (admin.get("/v1/models", headers={"Authorization": f"Bearer {secret}"}) for _ in range(2))

    assert (first.status_code, second.status_code) == (200, 429)
    assert 1 <= int(second.headers["Retry-After"]) <= 60


def test_a_completion_may_come_in_chunks(server, secret, provider):
    url, headers = server.url + "/v1/chat/completions", {"Authorization": f"Bearer {secret}"}
    body = json.dumps({"model": "support", "messages": [{"role": "user", "content": "Hello"}]}).encode()

    response = requests.post(url, iter([body[:9], body[9:]]), headers=headers, timeout=30)

    assert "Hello" in response.json()["choices"][0]["message"]["content"]
    assert "only POST" in error_of(requests.get(url, headers=headers, timeout=30), 405)


@pytest.mark.one_database
def test_an_outage_of_the_database_broker_or_channel_layer_is_a_503():
    errors = [OperationalError(), BrokerError(), RedisError(), KeyError()]

    assert [as_gateway_error(error).status for error in errors] == [503, 503, 503, 500]
