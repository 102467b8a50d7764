"""Tools, settings, finish reasons and usage, in each provider's wire format."""

import json
import threading
from pathlib import Path

import anthropic
import pytest

from engine import Conversation, History, Message, Policy, Role
from engine.values.parts import from_chat
from sessions_app.ops.demo.provider import ScriptedProvider
from sessions_app.providers import Ending, Kind, ProviderConfig, ProviderError, ToolCallPiece, provider_for
from sessions_app.providers.budget import messages_to_drop
from sessions_app.providers.openai_client import _Reply
from sessions_app.providers.stops import StopFilter
from tests.recording_anthropic import RecordingAnthropic
from tests.recording_provider import RecordingProvider, ToolCall
from tests.trial_model import TRIAL_CONFIG

CLAUDE = ProviderConfig(Kind.ANTHROPIC, "m", "http://127.0.0.1:1", "key")
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "track", "description": "Find it.", "parameters": SCHEMA}}]
FORMAT = {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}
SETTINGS = {"tools": TOOLS, "tool_choice": "required", "parallel_tool_calls": False, "response_format": FORMAT}
SETTINGS |= {"stop": "END", "temperature": 0.5, "max_completion_tokens": 99}


def call(call_id, arguments):
    return {"id": call_id, "type": "function", "function": {"name": "track", "arguments": arguments}}


CHAT = [
    {"role": "user", "content": "Where are they?"},
    {"role": "assistant", "content": None, "tool_calls": [call("a", '{"order":"red"}'), call("b", "{}")]},
    {"role": "tool", "tool_call_id": "a", "content": "late"},
    {"role": "tool", "tool_call_id": "b", "content": "lost"},
    {"role": "user", "content": "And now?"},
]


@pytest.fixture(scope="module")
def servers():
    with RecordingProvider() as openai, RecordingAnthropic() as claude:
        yield {Kind.OPENAI: openai, Kind.ANTHROPIC: claude}


@pytest.fixture(params=[Kind.OPENAI, Kind.ANTHROPIC])
def kind(request):
    return request.param


@pytest.fixture
def server(servers, kind):
    servers[kind].reset()
    return servers[kind]


@pytest.fixture
def model(server, kind, tmp_path):
    return provider_for(ProviderConfig(kind, "chat", server.base_url, "key"), tmp_path)


def stream(model, settings=None):
    conversation = Conversation(Policy())
    screened = History(conversation).screen(list(map(from_chat, CHAT)), 0, settings)
    prompt = conversation.protect_call(screened.messages, screened.settings)
    return filter(None, model.stream(prompt, threading.Event(), in_full=True))


def calls_in(pieces):
    calls = {}
    for piece in pieces:
        if isinstance(piece, ToolCallPiece):
            calls.setdefault(piece.index, [piece.id, piece.name, ""])[2] += piece.arguments
    return {index: (call_id, name, json.loads(arguments)) for index, (call_id, name, arguments) in calls.items()}


def test_text_then_calls_in_fragments_then_the_ending(server, model):
    server.reply = lambda _: [
        "One moment.",
        ToolCall("track", {"order": "the blue one"}, "c"),
        ToolCall("ping", {}, "d"),
    ]

    *pieces, ending = stream(model, SETTINGS)

    assert "".join(piece for piece in pieces if isinstance(piece, str)) == "One moment."
    assert calls_in(pieces) == {0: ("c", "track", {"order": "the blue one"}), 1: ("d", "ping", {})}
    assert ending == Ending("tool_calls", 11, 7)


@pytest.mark.parametrize("kind", [Kind.OPENAI])
def test_openai_gets_messages_and_settings_as_they_are(server, model):
    list(stream(model, SETTINGS))
    assert server.requests[0].items() >= (SETTINGS | {"messages": CHAT}).items()


@pytest.mark.parametrize("kind", [Kind.ANTHROPIC])
def test_anthropic_gets_its_own_shapes_and_its_sdk_reads_the_same_calls(server, model):
    def text(words):
        return {"type": "text", "text": words}

    server.reply = lambda _: [ToolCall("track", {"order": "the blue one"}, "c"), ToolCall("ping", "", "d")]
    ours = calls_in(stream(model, SETTINGS))

    [body] = server.requests
    uses = [{"type": "tool_use", "id": i, "name": "track", "input": x} for i, x in [("a", {"order": "red"}), ("b", {})]]
    results = [
        {"type": "tool_result", "tool_use_id": i, "content": [text(x)]} for i, x in [("a", "late"), ("b", "lost")]
    ]
    assert [turn["content"] for turn in body["messages"]] == [
        [text("Where are they?")],
        uses,
        [*results, text("And now?")],
    ]
    assert body["tools"] == [{"name": "track", "description": "Find it.", "input_schema": SCHEMA}]
    assert body["tool_choice"] == {"type": "any", "disable_parallel_tool_use": True}
    assert body["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert (body["stop_sequences"], body["max_tokens"], body.pop("temperature"), body.pop("stream")) == (
        ["END"],
        99,
        0.5,
        True,
    )
    sdk = anthropic.Anthropic(api_key="key", base_url=server.base_url.removesuffix("/v1"))
    with sdk, sdk.messages.stream(**body) as theirs:
        blocks = theirs.get_final_message().content
    assert [(use.id, use.name, use.input) for use in blocks if use.type == "tool_use"] == list(ours.values())


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_a_reply_that_ends_early_gives_its_usage_and_then_its_error(server, model, reason):
    server.fail_next(reason)
    pieces = []
    with pytest.raises(ProviderError) as raised:
        pieces.extend(stream(model))
    assert (pieces[-1], raised.value.code) == (Ending(reason, 11, 7), reason)


@pytest.mark.parametrize("usage", [None, ("many", -1)])
def test_counts_that_are_missing_or_make_no_sense_are_none(server, model, kind, usage):
    server.usage = usage and (usage if kind == Kind.ANTHROPIC else (2**40, -1))
    assert list(stream(model))[-1].prompt_tokens is None


@pytest.mark.parametrize("kind", [Kind.OPENAI])
def test_a_refused_option_is_dropped_and_a_refused_setting_is_named(server, model):
    for fault, words in [("no_usage", "adjusted"), ("no_temperature", "`temperature`")]:
        server.fail_next(fault)
        with pytest.raises(ProviderError, match=words):
            list(stream(model, SETTINGS))
    assert ["stream_options" in request for request in server.requests] == [True, False]


def test_whole_calls_without_an_index_stay_apart():
    pieces = []
    _Reply(pieces.append)._take({"choices": [{"delta": {"tool_calls": [call("a", {"n": 1}), call("b", "{}")]}}]})
    assert calls_in(pieces) == {0: ("a", "track", {"n": 1}), 1: ("b", "track", {})}


@pytest.mark.parametrize(
    ("config", "settings", "messages", "named"),
    [
        (TRIAL_CONFIG, {"tools": TOOLS}, [], "tools"),
        (TRIAL_CONFIG, {}, CHAT, "tools"),
        (TRIAL_CONFIG, {"response_format": FORMAT}, [], "response_format"),
        (TRIAL_CONFIG, {"stop": ["."], "temperature": 0, "presence_penalty": 0, "tools": []}, [], None),
        (CLAUDE, {"seed": 1}, [], "seed"),
        (CLAUDE, {"response_format": {"type": "json_object"}}, [], "json_schema"),
        (CLAUDE, {}, [{"role": "assistant", "tool_calls": [call("a", "[")]}], "arguments"),
    ],
)
def test_a_provider_says_what_it_cannot_do(config, settings, messages, named):
    reason = provider_for(config, Path("unused")).why_not(settings, messages)
    assert named in reason if named else reason is None


def test_a_provider_that_knows_only_plain_chats_is_sent_no_tools():
    with pytest.raises(ProviderError, match="cannot use tools") as raised:
        list(stream(ScriptedProvider("Hello")))
    assert raised.value.nothing_sent


def test_the_budget_counts_tools_and_keeps_a_result_with_its_call():
    roles = [Role.SYSTEM, Role.USER, Role.ASSISTANT, Role.USER, Role.TOOL, Role.ASSISTANT, Role.USER]
    messages = [Message(role, "7" * 95) for role in roles]
    assert messages_to_drop(messages, 1200) == 0
    assert messages_to_drop(messages, 1200, {"tools": TOOLS}) == messages_to_drop(messages, 700) == 5


def test_a_stop_sequence_is_found_across_pieces():
    stops = StopFilter(["END", "never"])
    assert "".join(map(stops.feed, ["Every EN", "TRY. E", "N", "D and", " more"])) + stops.held == "Every ENTRY. "
