import json

import pytest
from openai.types.chat import ChatCompletionMessage

from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.fields import parse

VALUE = "Michael Torres"
HELLO = {"role": "user", "content": "Hello"}
CALL = {"id": "call_1", "type": "function", "function": {"name": "find", "arguments": '{"who": "Ann"}'}}
TOOL = {"type": "function", "function": {"name": "find", "description": "Finds", "parameters": {"default": None}}}


def body(**fields):
    return json.dumps({"model": "Support", "messages": [HELLO]} | fields).encode()


def saying(**message):
    return body(messages=[HELLO | message])


def calling(**function):
    return saying(role="assistant", tool_calls=[CALL | {"function": CALL["function"] | function}])


def with_schema(schema):
    return body(tools=[{"type": "function", "function": {"name": "find", "parameters": schema}}])


def test_what_clients_send_and_echo_is_accepted_and_only_what_is_listed_is_kept():
    echoed = ChatCompletionMessage(role="assistant", tool_calls=[CALL], annotations=[]).model_dump()
    messages = [
        {"role": "developer", "content": "Be brief", "name": VALUE},
        {"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {"type": VALUE}}, "there"]},
        echoed | {"reasoning_content": VALUE, "parsed": {"who": VALUE}},
        {"role": "tool", "tool_call_id": "call_1", "content": [], "name": VALUE},
        {"role": "assistant", "content": None, "refusal": "No"},
    ]
    dropped = dict.fromkeys(["user", "safety_identifier", "prompt_cache_key"], VALUE)
    dropped |= {"metadata": {VALUE: VALUE}, "prediction": {"content": VALUE}, "store": True, "next_year": None}
    idle = {"n": 1, "logprobs": False, "logit_bias": {}, "modalities": ["text"], "response_format": {"type": "text"}}
    options = {"stream": True, "stream_options": {"include_usage": True}}

    call = parse(body(messages=messages, tools=[TOOL], max_tokens=9, stop="END", **dropped, **idle, **options))

    assert call.messages == [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "text", "text": "there"}]},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "call_1", "content": ""},
        {"role": "assistant", "content": "No"},
    ]
    assert call.settings == {"tools": [TOOL], "max_completion_tokens": 9, "stop": ["END"]}
    assert (call.model, call.stream, call.include_usage) == ("Support", True, True)
    assert "brief" not in repr(call)


def test_settings_that_ask_for_nothing_are_not_sent_and_zero_is():
    call = parse(body(tools=[], tool_choice="auto", parallel_tool_calls=True, stop=[""], temperature=0))

    assert call.settings == {"temperature": 0}


def test_a_seed_cannot_carry_a_card_number():
    seeds = [parse(body(seed=seed)).settings["seed"] for seed in (42, 4111111111111111, 4111111111111111)]

    assert seeds[0] == 42
    assert seeds[1] == seeds[2] < 1_000_000


REFUSED = {
    "not JSON": (f'{{"messages": {VALUE}'.encode(), None, "line 1, column 14"),
    "not UTF-8": (b'{"model": "\xff"}', None, "UTF-8"),
    "a list": (b"[]", None, "JSON object"),
    "NaN": (body(temperature=float("nan")), None, "NaN"),
    "overflow": (b'{"top_p": 1e999}', None, "too large"),
    "endless number": (b'{"seed": %s}' % (b"1" * 5000), None, "too large"),
    "endless nesting": (b"[" * 100_000, None, "nested"),
    "deep schema": (with_schema({VALUE: json.loads("[" * 50 + "]" * 50)}), "tools[0].function.parameters", "nested"),
    "NUL in a key": (with_schema({VALUE + "\0": 1}), "tools[0].function.parameters", "NUL"),
    "surrogate": (saying(content=VALUE + "\ud83d"), "messages[0].content", "surrogate"),
    "escaped surrogate": (calling(arguments='["\\ud83d"]'), "messages[0].tool_calls[0].function.arguments", "half"),
    "deep arguments": (calling(arguments="[" * 9000), "messages[0].tool_calls[0].function.arguments", "nested"),
    "text as a name": (calling(name=VALUE), "messages[0].tool_calls[0].function.name", "letters"),
    "no model": (body(model=None), "model", "required"),
    "no messages": (body(messages=[]), "messages", "required"),
    "no role": (saying(role=[VALUE]), "messages[0].role", "one of"),
    "no call id": (saying(role="tool"), "messages[0].tool_call_id", "required"),
    "new field": (body(next_year=VALUE), "next_year", "not a field"),
    "new inner field": (calling(note=VALUE), "messages[0].tool_calls[0].function.note", "not a field"),
    "text as a field": (body(**{VALUE: 1}), None, "has a field"),
    "image": (saying(content=[{"type": "image_url", "image_url": VALUE}]), "messages[0].content[0].type", "image_url"),
    "audio": (saying(content=[{"type": "input_audio"}]), "messages[0].content[0].type", "input_audio"),
    "file": (saying(content=[{"type": "file"}]), "messages[0].content[0].type", "'file'"),
    "spoken reply": (body(modalities=["text", "audio"]), "modalities", "only text"),
    "two choices": (body(n=2), "n", "one choice"),
    "logit_bias": (body(logit_bias={"1": 5}), "logit_bias", "not supported"),
    "search": (body(web_search_options={}), "web_search_options", "third party"),
    "old functions": (body(functions=[TOOL["function"]]), "functions", "use 'tools'"),
    "custom tool": (body(tools=[{"type": "custom"}]), "tools[0].type", "'custom'"),
    "absent tool": (body(tool_choice="required"), "tool_choice", "not in 'tools'"),
    "text as a number": (body(temperature=VALUE), "temperature", "from 0 to 2"),
    "true as a number": (body(max_tokens=True), "max_tokens", "whole number"),
    "long message": (saying(content=["x" * 30_000] * 2), "messages[0]", "60,000 characters"),
    "long history": (body(messages=[HELLO | {"content": "x" * 50_000}] * 9), "messages", "400,000"),
    "many messages": (body(messages=[HELLO] * 2001), "messages", "2,000"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_field_and_the_cause_but_no_value(case):
    sent, param, cause = REFUSED[case]

    with pytest.raises(GatewayError) as raised:
        parse(sent)

    assert (raised.value.status, raised.value.param, raised.value.should_retry) == (400, param, False)
    assert cause in raised.value.message
    assert "Torres" not in raised.value.response().text


def test_any_value_in_any_place_is_accepted_or_refused_and_never_a_crash():
    def variants(value):
        yield from (None, True, -1, 1.5, 10**400, "", [], [[]], {}, {"type": {}})
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for inner in variants(value[key]):
                (changed := value.copy())[key] = inner
                yield changed

    messages = [HELLO | {"content": [{"type": "text", "text": "Hi"}]}, {"role": "assistant", "tool_calls": [CALL]}]
    choice = {"type": "function", "function": {"name": "find"}}
    schema = {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}
    whole = body(messages=messages, tools=[TOOL], tool_choice=choice, response_format=schema, seed=1, stop=["a"], n=1)
    outcomes = set()
    for variant in variants(json.loads(whole)):
        try:
            outcomes.add(bool(parse(json.dumps(variant).encode())))
        except GatewayError as error:
            outcomes.add(error.status)

    assert outcomes == {True, 400}
