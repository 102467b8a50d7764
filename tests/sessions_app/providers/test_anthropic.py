import logging
import threading
import traceback

import anthropic
import pytest

from sessions_app.providers import Kind, ProviderConfig, provider_for
from sessions_app.providers.anthropic_client import conversation
from tests.recording_anthropic import RecordingAnthropic
from tests.sessions_app.providers.support import ask, failure, prompt


@pytest.fixture
def server():
    with RecordingAnthropic() as server:
        yield server


@pytest.fixture
def connect(server, tmp_path):
    def connect(path="", api_key="sk-secret", **settings):
        base_url = server.base_url.removesuffix("/v1") + path
        return provider_for(ProviderConfig(Kind.ANTHROPIC, "chat", base_url, api_key, **settings), tmp_path)

    return connect


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    ("context_tokens", "max_tokens"), [(None, 32_000), (2000, 500), (64_000, 16_000), (1_000_000, 32_000)]
)
def test_the_request_holds_the_prompt_and_the_room_left_for_a_reply(server, connect, context_tokens, max_tokens):
    assert ask(connect(context_tokens=context_tokens), "Hi") == "You said: Hi"
    system = blocks(prompt().as_chat()[0]["content"])
    messages = [{"role": "user", "content": blocks("Hi")}]
    assert server.requests == [
        {"model": "chat", "max_tokens": max_tokens, "system": system, "messages": messages, "stream": True}
    ]


def test_a_long_prompt_and_its_reply_fit_the_context_together(server, connect):
    ask(connect(context_tokens=20_000), "so on " * 9000)
    assert 4096 <= server.requests[0]["max_tokens"] < 20_000 - 54_000 / 3.5


def test_a_model_with_a_lower_limit_is_asked_for_that_at_the_retry(server, connect):
    server.fail_next("small_model")
    assert failure(connect())[0].code == "adjusted"
    ask(connect())
    assert [request["max_tokens"] for request in server.requests] == [32_000, 8192]


def test_the_sdks_own_call_agrees_with_the_client_and_understands_the_recording_server(server, connect):
    ask(connect(), "Hi")
    with anthropic.Anthropic(api_key="sk-secret", base_url=server.base_url.removesuffix("/v1")) as sdk:
        body = {name: value for name, value in server.requests[0].items() if name != "stream"}
        with sdk.messages.stream(**body) as stream:
            assert stream.get_final_text() == "You said: Hi"
    ours, theirs = server.calls
    assert (ours.path, server.requests[0]) == (theirs.path, server.requests[1])
    for name in ("authorization", "anthropic-version"):
        assert ours.headers[name] == theirs.headers[name]


def test_turns_alternate_and_hold_no_blank_text():
    chat = [("system", ""), ("user", "a"), ("assistant", " \n"), ("user", "b"), ("assistant", "c"), ("user", "d")]
    assert conversation([{"role": role, "content": text} for role, text in chat]) == {
        "messages": [
            {"role": "user", "content": blocks("a", "b")},
            {"role": "assistant", "content": blocks("c")},
            {"role": "user", "content": blocks("d")},
        ]
    }


@pytest.mark.parametrize(
    ("fault", "code", "text"),
    [
        (400, "rejected", ""),
        (401, "bad_key", ""),
        (403, "forbidden", ""),
        (429, "rate_limited", ""),
        (529, "server_error", ""),
        ("quota", "quota", ""),
        ("unknown_model", "unknown_model", ""),
        ("context", "context_full", ""),
        ("redirect", "redirect", ""),
        ("html", "bad_response", ""),
        ("hang_up", "cut", ""),
        ("empty", "empty", ""),
        ("cut", "cut", "ab"),
        ("cut_in_event", "cut", "ab"),
        ("unfinished", "cut", "ab"),
        ("stream_error", "server_error", "ab"),
        ("garbled", "bad_response", "ab"),
        ("length", "length", "abcd"),
        ("content_filter", "content_filter", "abcd"),
    ],
)
def test_a_fault_costs_one_request_leaks_nothing_and_can_be_retried(server, connect, caplog, fault, code, text):
    caplog.set_level(logging.DEBUG)
    server.reply = lambda messages: "abcd"
    server.fail_next(fault)
    error, received = failure(connect(), "the marmalade invoice")
    assert (error.code, received, len(server.requests), error.__context__) == (code, text, 1, None)
    assert ask(connect()) == "abcd"
    written = caplog.text + repr(error) + "".join(traceback.format_exception(error))
    assert "marmalade" not in written
    assert "sk-secret" not in written


@pytest.mark.parametrize(
    ("kind", "code"),
    [("rate_limit_error", "rate_limited"), ("billing_error", "quota"), ("unheard_of_error", "server_error")],
)
def test_an_error_inside_a_200_is_known_by_its_type(server, connect, kind, code):
    server.stream_error_type = kind
    server.fail_next("stream_error")
    assert failure(connect())[0].code == code


@pytest.mark.parametrize(
    ("reason", "code"),
    [("model_context_window_exceeded", "length"), ("pause_turn", "cut"), (None, "cut"), ("unheard_of", "unfinished")],
)
def test_a_reply_that_stopped_early_is_not_taken_for_whole(server, connect, reason, code):
    server.stop_reason = reason
    assert failure(connect())[0].code == code


@pytest.mark.parametrize("fault", ["timeout", "trickle"])
def test_silence_and_pings_time_out(server, connect, fault):
    server.fail_next(fault)
    assert failure(connect(timeout=1))[0].code == "timeout"
    assert server.disconnected.wait(5)


def test_stop_closes_the_connection(server, connect):
    server.pause_after(0)
    assert not any(connect().stream(prompt(), cancelled=server.paused))
    assert server.disconnected.wait(5)


def test_replies_share_a_connection(server, connect):
    for _ in range(2):
        list(connect().stream(prompt(), threading.Event()))
    assert len({call.client_port for call in server.calls}) == 1


@pytest.mark.parametrize(("api_key", "authorization"), [("", None), ("sk-secret", "Bearer sk-secret")])
def test_ambient_settings_are_ignored(server, connect, monkeypatch, api_key, authorization):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: ambient\nX-Api-Key: ambient\nAnthropic-Version: ambient")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.base_url}/ambient")
    ask(connect(api_key=api_key))
    assert "ambient" not in repr(server.calls)
    assert "unused" not in repr(server.calls)
    assert server.calls[0].headers.get("authorization") == authorization


@pytest.mark.parametrize(
    ("pasted", "path"),
    [("/v1/", "/v1/messages"), ("/v1/messages", "/v1/messages"), ("/gateway?team=a", "/gateway/v1/messages?team=a")],
)
def test_an_address_works_as_it_is_usually_pasted(server, connect, pasted, path):
    ask(connect(pasted))
    assert server.calls[0].path == path
