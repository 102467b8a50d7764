import json
from dataclasses import replace

import pytest

from engine import PRESETS, CallReader, Conversation, History, Message, Role, SessionState, from_chat, text_part
from engine.detection import Pattern

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_customer",
            "description": "Look up a customer by e-mail address.",
            "parameters": {
                "type": "object",
                "title": "GetCustomer",
                "properties": {
                    "name": {"type": "string", "title": "Name", "description": "The customer's full name"},
                    "password": {"type": "string"},
                    "unit": {"enum": ["Celsius", "Fahrenheit"], "default": "celsius"},
                    "town": {"type": "string", "description": "The city and state, e.g. San Francisco, CA"},
                    "age": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
                    "limit": {"type": "integer", "maximum": 9007199254740991, "default": 10},
                },
                "required": ["name"],
            },
        },
    }
]


@pytest.fixture
def history(request):
    return History(Conversation(PRESETS[getattr(request, "param", "Support")]))


def send(history, chat, settings=None):
    call = history.screen([from_chat(each) for each in chat], 0, settings)
    return history.conversation.protect_call(call.messages, call.settings)


def user(text):
    return {"role": "user", "content": text}


def calling(arguments, name="find"):
    function = {"name": name, "arguments": arguments}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]}


def test_a_call_without_personal_data_goes_as_it_came(history):
    chat = [user("Where is it?"), calling('{ "a":[1, true] }'), {"role": "tool", "content": "[]", "tool_call_id": "c"}]
    prompt = send(history, chat, {"tools": TOOLS, "temperature": 0.5})

    assert (prompt.as_chat(), prompt.settings) == (chat, {"tools": TOOLS, "temperature": 0.5})
    assert not history.conversation.state.registry.values


def test_json_stays_json_and_hides_values_in_strings_numbers_and_keys(history):
    record = {"name": "José Álvarez", "ssn": 512347891, "jose.a@corp.test": 'said "hi"\nto José Álvarez'}
    record["password"] = 'ab"c\\d9!x'
    prompt = send(history, [{"role": "tool", "content": json.dumps(record), "tool_call_id": "c"}])

    sent = json.loads(prompt.as_chat()[0]["content"])
    assert sent["ssn"] == sent["password"] == "[BLOCKED]"
    assert list(sent.values())[2] == f'said "hi"\nto {sent["name"]}'
    assert not any(value in str(sent) for value in ("lvarez", "jose.a@"))
    assert Message.from_dict(prompt.messages[0].to_dict()) == prompt.messages[0]


def test_numbers_in_a_schema_are_screened_and_its_limits_stay(history):
    limits = {"minimum": -2147483648, "exclusiveMaximum": 2147483647, "maxLength": 100000, "multipleOf": 0.001}
    fields = {"count": limits, "ssn": {"maximum": 512347891, "x-card": [4111111111111111]}}
    settings = {"response_format": {"json_schema": {"schema": {"properties": fields}}}, "seed": 123456}
    sent = send(history, [{"role": "user", "content": "My SSN is 512-34-7891."}], settings).settings

    assert sent["response_format"]["json_schema"]["schema"]["properties"]["count"] == limits
    assert sent["seed"] == 123456
    assert not any(value in str(sent) for value in ("512347891", "4111"))


@pytest.mark.parametrize("kind", ["CUSTOMER_ID", "NATIONAL_ID"])
def test_a_rule_that_the_policy_gains_holds_for_system_messages_and_settings(history, kind):
    chat = [{"role": "system", "content": "The ticket is 77~123."}, {"role": "user", "content": "Hello"}]
    settings = {"stop": ["see 88~456", "I live in Denver, Colorado."]}
    before = send(history, chat, settings)
    policy = history.conversation.policy
    treatments = {name: how for name, how in policy.treatments.items() if not name.startswith("LOCATION")}
    policy = replace(policy, patterns=[Pattern(kind, r"\d\d~\d{3}")], treatments=treatments | {"LOCATION": "block"})
    after = send(History(Conversation(policy, history.conversation.state)), chat, settings)

    assert (before.as_chat(), before.settings) == (chat, settings)
    assert not any(value in str([after.as_chat(), after.settings]) for value in ("77~123", "88~456", "Denver"))


def test_settings_are_screened_but_not_scored(history):
    function = {"name": "mail_Michael_Torres", "description": "Writes to m.torres@corp.test, SSN 512-34-7891."}
    prompt = send(history, [user("Hello")], {"tools": [{"function": function}], "stop": ["Michael Torres:"]})

    assert not any(value in str(prompt.settings).lower() for value in ("torres", "7891"))
    assert prompt.settings["tools"][0]["function"]["name"].replace("-", "_").isidentifier()
    assert (history.conversation.state.score, history.conversation.state.distinct_values()) == (0, 0)


def test_a_stored_state_remembers_what_was_read_and_holds_none_of_the_text(history):
    chat = [{"role": "assistant", "content": "What is the CVV on the card?"}, user("it is 737")]
    send(history, chat)
    stored = json.dumps(history.conversation.state.to_dict())
    later = History(Conversation(PRESETS["Support"], SessionState.from_dict(json.loads(stored))))

    # Another code has the same reading, so the state cannot confirm a guess.
    call = later.screen([from_chat(user("it is 738")), from_chat(user("Thanks"))], 1)
    assert (call.messages[0].text, list(call.new)) == ("it is [BLOCKED]", [1])
    assert "it is" not in stored


def test_a_reply_that_comes_back_is_not_scored(history):
    history.note_reply(from_chat(calling('{"name":"Ada Whitlock"}')))

    assert not history.screen([from_chat(calling('{"name": "Ada Whitlock"}'))], 0).new


def test_a_field_is_read_with_its_label(history):
    call = history.screen([Message.of(Role.TOOL, [text_part("512347891", "ssn")])], 0)

    assert call.messages[0].text == "[BLOCKED]"


def test_a_bare_result_is_read_with_its_tools_name(history):
    chat = [calling("{}", "get_card_pin"), {"role": "tool", "content": "6038", "tool_call_id": "c"}]

    assert send(history, chat).as_chat()[1]["content"] == "[BLOCKED]"


def reader_of(history, chat, settings=None, **options):
    call = history.screen([from_chat(each) for each in chat], 0, settings)
    prompt = history.conversation.protect_call(call.messages, call.settings)
    return CallReader(history.conversation, [*call.messages, *filter(None, [call.settings])], prompt, **options), prompt


@pytest.mark.parametrize("size", [1, 7, 999])
@pytest.mark.parametrize("fence", ["", "```"])
def test_json_is_restored_in_any_chunks_and_stays_json(history, size, fence):
    record = {
        "name": "Seán O'Dowd",
        "address": '14 "Old Mill" Road\nFlat 2',
        "customer_id": 48201937,
        "sean.od@corp.test": [True, None, -1.5e3, 12, "a\\b"],
        "order": "1234567890123",
    }
    reader, prompt = reader_of(history, [user(json.dumps(record))])
    written = fence + json.dumps(json.loads(prompt.as_chat()[0]["content"]), indent=1) + fence
    assert not any(value in written for value in ("Dowd", "48201937", "sean.od"))

    shown = "".join(reader.feed(written[at : at + size]) for at in range(0, len(written), size)) + reader.close()

    assert json.loads(shown.strip("`")) == record
    assert reader.message.as_chat()["content"] == shown
    history.note_reply(reader.message)
    assert not history.screen([from_chat({"role": "assistant", "content": shown})], 1).new


@pytest.mark.parametrize(
    "text", ["[1] says so", "{{name}} is a field", '{"a": 1} and so on', '{"a": "cut sho', "`x`", " "]
)
def test_what_only_looks_like_json_is_passed_on(history, text):
    reader, _ = reader_of(history, [user("Hello")])

    assert "".join(map(reader.feed, text)) + reader.close() == text == reader.message.as_chat()["content"]


def test_a_tool_call_gets_its_real_name_and_loses_a_blocked_value(history):
    reader, prompt = reader_of(history, [user("Hello")], {"tools": [{"function": {"name": "mail_Michael_Torres"}}]})

    reader.add_call("c", prompt.settings["tools"][0]["function"]["name"], '{"card": 4111111111111111}')

    assert reader.message.as_chat() == calling('{"card": "[BLOCKED]"}', "mail_Michael_Torres")
    assert reader.findings() == {"CREDIT_CARD": 1}


@pytest.mark.parametrize("whole_session", [False, True])
def test_only_a_named_conversation_gets_back_what_this_call_did_not_hold(history, whole_session):
    text = "My name is Michael Torres, mail m.torres@corp.test"
    other = send(history, [user(text)]).messages[0].text
    reader, _ = reader_of(history, [user("My name is Michael.")], whole_session=whole_session)

    shown = reader.feed(other) + reader.close()

    assert shown == text if whole_session else "torres" not in shown.lower()


@pytest.mark.parametrize("history", ["Strict"], indirect=True)
def test_a_placeholder_becomes_a_number_where_the_schema_wants_one(history):
    reader, _ = reader_of(
        history, [user("I am Michael Torres, 34 years old, of Austin. Born 2 April 1990")], {"tools": TOOLS}
    )

    reader.add_call("c", "get_customer", '{"age": "[AGE_1]", "name": "[AGE_1]", "limit": [AGE_1]}')

    assert reader.message.parts[0].content == '{"age": 34, "name": "34", "limit": 34}'
