import logging
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.values.messages import Message, Role
from sessions_app.providers import Kind, ProviderConfig, config_from_environment, provider_for
from sessions_app.providers.refusals import refusal
from sessions_app.providers.reply import MAX_REPLY_CHARACTERS
from tests.recording_provider import RecordingProvider
from tests.sessions_app.providers.support import ask, failure, prompt

PRIVATE = "the marmalade invoice"


@pytest.fixture
def server():
    with RecordingProvider() as server:
        yield server


@pytest.fixture
def connect(server, tmp_path):
    def connect(path="/v1", api_key="sk-secret", timeout="60"):
        base_url = server.base_url.removesuffix("/v1") + path
        settings = {"BASE_URL": base_url, "MODEL": "chat", "API_KEY": api_key, "TIMEOUT": timeout}
        return provider_for(config_from_environment({f"CAMP_LLM_{k}": v for k, v in settings.items()}), tmp_path)

    return connect


def test_the_request_holds_the_prompt_and_nothing_that_a_model_might_refuse(server, connect):
    protected = prompt("Where is my parcel?")
    pieces = list(filter(None, connect().stream(protected, threading.Event())))
    assert pieces == ["You said", ": Where ", "is my pa", "rcel?"]
    options = {"stream": True, "store": False, "stream_options": {"include_usage": True}}
    assert server.requests == [{"model": "chat", "messages": protected.as_chat(), **options}]


def test_a_server_that_refuses_store_is_asked_without_it_at_the_retry(server, connect):
    server.fail_next("no_store")
    assert failure(connect())[0].code == "adjusted"
    ask(connect())
    assert ["store" in request for request in server.requests] == [True, False]


def test_a_refusal_that_quotes_a_message_about_a_store_keeps_the_option(server, connect):
    server.fail_next(400)
    assert failure(connect(), "An unknown charge from the 'store' is not permitted")[0].code == "rejected"
    ask(connect())
    assert server.requests[-1]["store"] is False


@pytest.mark.parametrize(
    ("reason", "code"),
    [("insufficient_system_resource", "unfinished"), ("tool_calls", "unfinished"), ("model_length", "length")],
)
def test_only_a_known_good_finish_makes_a_reply_whole(server, connect, reason, code):
    server.finish_reason = reason
    error, text = failure(connect(), "Hi")
    assert (error.code, text) == (code, "You said: Hi")


@pytest.mark.parametrize("reason", ["STOP", "eos", "eos_token", "stop_sequence"])
def test_other_servers_words_for_a_good_finish_are_known(server, connect, reason):
    server.finish_reason = reason
    assert ask(connect(), "Hi") == "You said: Hi"


def test_of_content_in_parts_only_the_text_is_the_reply(server, connect):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    server.content = lambda text: [thinking, {"type": "text", "text": text[:3]}, text[3:], {"type": "image_url"}]
    assert ask(connect(), "Hi") == "You said: Hi"


@pytest.mark.parametrize("chunk_size", [1, 5, 100])
@pytest.mark.parametrize(
    ("written", "reply"),
    [
        ("<think>Is 1 < 2? </thin</think>\n\nYes.", "Yes."),
        ("\n<think></think> <think>Again</think>Yes, </think> stays.", "Yes, </think> stays."),
        ("Write <think>this</think> so.", "Write <think>this</think> so."),
        ("  <thing>", "  <thing>"),
        ("<th", "<th"),
    ],
)
def test_reasoning_before_the_reply_is_left_out(server, connect, chunk_size, written, reply):
    server.reply, server.chunk_size = lambda messages: written, chunk_size
    assert ask(connect()) == reply


@pytest.mark.parametrize(("reason", "code"), [("stop", "empty"), ("length", "length")])
def test_reasoning_that_never_ends_is_no_reply(server, connect, reason, code):
    server.reply, server.finish_reason = lambda messages: "<think>Let me see", reason
    error, text = failure(connect())
    assert (error.code, text) == (code, "")


@pytest.mark.parametrize("unprotected", ["Hi", [{"role": "user", "content": "Hi"}], (Message(Role.USER, "Hi"),), None])
def test_only_a_protected_prompt_is_accepted(server, connect, unprotected):
    with pytest.raises(TypeError, match="ProtectedPrompt"):
        connect().stream(unprotected, threading.Event())
    assert server.requests == []


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (400, "rejected"),
        (401, "bad_key"),
        (403, "forbidden"),
        ("bad_key_gemini", "bad_key"),
        ("too_large", "too_large"),
        (404, "unknown_model"),
        (413, "context_full"),
        (429, "rate_limited"),
        (500, "server_error"),
        (503, "server_error"),
        ("quota", "quota"),
        ("unknown_model", "unknown_model"),
        ("context", "context_full"),
        ("context_vllm", "context_full"),
        ("context_llama_cpp", "context_full"),
        ("prompt_filtered", "content_filter"),
        ("redirect", "redirect"),
        ("html", "bad_response"),
        ("hang_up", "cut"),
        ("cut", "cut"),
        ("cut_in_event", "cut"),
        ("unfinished", "cut"),
        ("stream_error", "server_error"),
        ("garbled", "bad_response"),
        ("length", "length"),
        ("content_filter", "content_filter"),
        ("empty", "empty"),
    ],
)
def test_a_fault_costs_one_request_leaks_nothing_and_can_be_retried(server, connect, caplog, fault, code):
    caplog.set_level(logging.DEBUG)
    server.fail_next(fault)
    error, _ = failure(connect(), PRIVATE)
    assert (error.code, len(server.requests)) == (code, 1)
    assert error.__context__ is None
    assert ask(connect(), PRIVATE) == f"You said: {PRIVATE}"
    written = caplog.text + repr(error) + "".join(traceback.format_exception(error))
    assert "marmalade" not in written
    assert "sk-secret" not in written


def test_the_clients_own_logs_are_silent_even_at_debug_level(connect, caplog):
    caplog.set_level(logging.DEBUG)
    ask(connect())
    assert [record.name for record in caplog.records if record.name.startswith(("openai", "http"))] == []


@pytest.mark.parametrize(("fault", "text"), [("length", "abcdefgh"), ("cut", "abcd"), ("stream_error", "abcd")])
def test_text_that_came_before_a_fault_is_delivered(server, connect, fault, text):
    server.reply = lambda messages: "abcdefgh"
    server.fail_next(fault)
    assert failure(connect())[1] == text


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (200, {"error": {"code": "context_length_exceeded"}}, "context_full"),
        (200, {"error": {"code": "rate_limit_exceeded"}}, "rate_limited"),
        (500, "the input length exceeds the context length", "context_full"),
        (429, {"message": "Too many tokens for this context window this minute"}, "rate_limited"),
        (403, {"code": "model_not_found"}, "unknown_model"),
        (403, {"code": "unsupported_country_region_territory"}, "forbidden"),
        (403, {"message": "Access denied due to Virtual Network/Firewall rules."}, "forbidden"),
        (403, {"message": "Invalid API key"}, "bad_key"),
        (400, [{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}], "bad_key"),
        (400, {"error": "Incorrect API key provided: sk***"}, "bad_key"),
        (413, {"code": "rate_limit_exceeded", "message": "Request too large for model `llama`"}, "too_large"),
        (429, {"code": "rate_limit_exceeded", "message": "Rate limit reached for gpt-4o"}, "rate_limited"),
        (502, "<html>Bad gateway</html>", "server_error"),
    ],
)
def test_a_refusal_is_known_by_its_status_and_wording(status, body, code):
    assert refusal(status, body).code == code


def test_azures_empty_chunks_are_skipped(server, connect):
    server.fail_next("azure_chunks")
    assert ask(connect(), "Hi") == "You said: Hi"


def test_a_reply_of_only_white_space_is_empty(server, connect):
    server.reply = lambda messages: " \n"
    assert failure(connect())[0].code == "empty"


def test_a_surrogate_pair_split_between_chunks_is_joined_and_a_lone_half_replaced(server, connect):
    server.reply, server.chunk_size = lambda messages: "a\ud83d\ude00b\udc00c\u2028d", 1
    assert ask(connect()) == "a😀b\ufffdc\u2028d"


@pytest.mark.parametrize("fault", ["timeout", "trickle"])
def test_an_endpoint_with_nothing_to_say_times_out(server, connect, fault):
    server.fail_next(fault)
    assert failure(connect(timeout="1"))[0].code == "timeout"
    assert server.disconnected.wait(5)


def test_a_reply_that_drips_for_ever_meets_the_overall_deadline(server, tmp_path):
    server.delay = 0.02
    server.fail_next("endless")
    config = ProviderConfig(Kind.OPENAI, "chat", server.base_url, timeout=0.4)
    error, text = failure(provider_for(config, tmp_path))
    assert error.code == "timeout"
    assert text.startswith("You said")
    assert server.disconnected.wait(5)


def test_a_reply_that_floods_is_cut_at_the_cap(server, connect):
    server.reply, server.chunk_size = lambda messages: "x" * 7000, 7000
    server.fail_next("endless")
    error, text = failure(connect())
    assert (error.code, len(text)) == ("length", MAX_REPLY_CHARACTERS)
    assert server.disconnected.wait(5)


def test_a_finished_reply_is_whole_even_if_the_server_never_ends_the_stream(server, connect):
    server.fail_next("lingering")
    assert ask(connect(), "Hi") == "You said: Hi"


def test_stop_closes_the_connection_while_the_endpoint_is_silent(server, connect):
    server.pause_after(1)
    cancelled = threading.Event()
    stream = connect().stream(prompt(), cancelled)
    assert next(filter(None, stream)) == "You said"
    threading.Timer(0.1, cancelled.set).start()
    assert not any(stream)
    assert server.disconnected.wait(5)


def test_stop_closes_the_connection_before_any_response(server, connect):
    server.fail_next("timeout")
    assert not any(connect().stream(prompt(), cancelled=server.paused))
    assert server.disconnected.wait(5)


def test_abandoning_a_reply_closes_the_connection(server, connect):
    server.pause_after(1)
    stream = connect().stream(prompt(), threading.Event())
    next(filter(None, stream))
    stream.close()
    assert server.disconnected.wait(5)


def test_a_reply_stopped_beforehand_sends_nothing(server, connect):
    cancelled = threading.Event()
    cancelled.set()
    assert not any(connect().stream(prompt("stopped"), cancelled))
    ask(connect())
    assert len(server.requests) == 1


def test_replies_share_a_connection(server, connect):
    for _ in range(3):
        ask(connect())
    assert len({call.client_port for call in server.calls}) == 1


def test_replies_run_side_by_side_without_mixing(server, connect):
    everyone = threading.Barrier(12, timeout=20)

    def reply(messages):
        everyone.wait()
        return messages[-1]["content"]

    server.reply = reply
    texts = [letter * 40 for letter in "abcdefghijkl"]
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda text: ask(connect(), text), texts)) == texts


@pytest.mark.parametrize(("api_key", "authorization"), [("", None), ("sk-secret", "Bearer sk-secret")])
def test_ambient_settings_are_ignored(server, connect, monkeypatch, api_key, authorization):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.base_url}/ambient")
    ask(connect(api_key=api_key))
    assert "ambient" not in repr(server.calls)
    assert server.calls[0].headers.get("authorization") == authorization


def test_a_model_on_this_machine_is_not_reached_through_a_proxy(server, connect, monkeypatch):
    with RecordingProvider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base_url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask(connect())
    assert (len(server.requests), len(proxy.requests)) == (1, 0)


OLDER_AZURE = "/openai/deployments/chat/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("pasted", "path", "key_header"),
    [
        ("", "/v1/chat/completions", "authorization"),
        ("/v1/", "/v1/chat/completions", "authorization"),
        ("/api/v1/chat/completions", "/api/v1/chat/completions", "authorization"),
        ("/openai/v1/", "/openai/v1/chat/completions", "authorization"),
        ("/openai/v1?api-version=preview", "/openai/v1/chat/completions?api-version=preview", "authorization"),
        ("/?api-version=2024-10-21", OLDER_AZURE, "api-key"),
        ("/openai?api-version=2024-10-21", OLDER_AZURE, "api-key"),
        ("/openai/deployments/chat", OLDER_AZURE, "api-key"),
        (OLDER_AZURE, OLDER_AZURE, "api-key"),
    ],
)
def test_an_address_works_as_it_is_usually_pasted(server, connect, pasted, path, key_header):
    ask(connect(pasted))
    (call,) = server.calls
    assert (call.path, server.requests[0]["store"]) == (path, False)
    assert [name for name, value in call.headers.items() if "sk-secret" in value] == [key_header]


def test_a_bare_azure_resource_uses_the_v1_form(server, tmp_path):
    ask(provider_for(ProviderConfig(Kind.AZURE, "chat", server.base_url.removesuffix("/v1"), "key"), tmp_path))
    assert server.calls[0].path == "/openai/v1/chat/completions"
