import socket

import pytest

from sessions_app.providers import Kind, ProviderConfig, provider_for
from tests.recording_anthropic import RecordingAnthropic
from tests.recording_provider import RecordingProvider
from tests.sessions_app.providers.support import ask, failure


@pytest.fixture(params=[Kind.OPENAI, Kind.AZURE, Kind.ANTHROPIC])
def kind(request):
    return request.param


@pytest.fixture
def server(kind):
    with RecordingAnthropic() if kind is Kind.ANTHROPIC else RecordingProvider() as server:
        yield server


@pytest.fixture
def connect(kind, tmp_path):
    return lambda url, timeout=60: provider_for(ProviderConfig(kind, "chat", url, "key", timeout=timeout), tmp_path)


@pytest.fixture
def closed_port():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield not_listening.getsockname()[1]


def outcome(provider):
    error, _ = failure(provider)
    return error.code, error.nothing_sent


def test_a_refused_connection_sent_nothing(connect, closed_port):
    assert outcome(connect(f"http://127.0.0.1:{closed_port}")) == ("unreachable", True)


def test_a_name_that_is_not_found_sent_nothing(connect, monkeypatch):
    def not_found(*arguments, **options):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    assert outcome(connect("http://localhost:9")) == ("unreachable", True)


def test_a_failed_handshake_sent_nothing(connect, server):
    assert outcome(connect(server.base_url.replace("http:", "https:"), timeout=2)) == ("unreachable", True)
    assert server.requests == []


def test_a_handshake_that_times_out_sent_nothing(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert outcome(connect(f"https://127.0.0.1:{silent.getsockname()[1]}", timeout=0.3)) == ("unreachable", True)


def test_a_tunnel_that_the_proxy_refuses_sent_nothing(connect, server, closed_port, monkeypatch):
    monkeypatch.setenv("https_proxy", server.base_url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert outcome(connect(f"https://127.0.0.2:{closed_port}")) == ("unreachable", True)


@pytest.mark.parametrize("reused_connection", [False, True])
@pytest.mark.parametrize("fault", ["hang_up", "timeout", "cut", 401])
def test_a_request_that_was_written_counts_as_sent(connect, server, fault, reused_connection):
    provider = connect(server.base_url, timeout=0.5 if fault == "timeout" else 60)
    if reused_connection:
        ask(provider)
    server.fail_next(fault)
    assert failure(provider)[0].nothing_sent is False
