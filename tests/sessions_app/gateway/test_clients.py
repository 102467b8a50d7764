"""The real OpenAI SDK and LangChain, against a real server."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from tests.recording_anthropic import RecordingAnthropic
from tests.recording_provider import ToolCall
from tests.server import camp, eventually

ASKED = "My name is Seán O'Dowd, and my address is sean.od@corp.test"
SET_UP = """
from django.contrib.auth.models import User
from sessions_app.gateway.keys import create_key
from tests.policies import copy_on_anthropic
copy_on_anthropic("Support", {policy!r}, {url!r})
print(create_key(None, User.objects.get(username={user!r}), "Tests")[1])
"""
ON_ANTHROPIC = "Support on Anthropic"


@pytest.fixture(scope="module")
def anthropic():
    with RecordingAnthropic() as recorder:
        yield recorder


@pytest.fixture(scope="module")
def sdk(server, anthropic):
    script = SET_UP.format(policy=ON_ANTHROPIC, url=anthropic.base_url, user=server.add_user("Support"))
    made = camp(server.data_dir, "shell", "-v0", "-c", script, **server.settings)
    assert made.returncode == 0, made.stderr
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=made.stdout.split()[-1], max_retries=0) as client:
        yield client


def ask(sdk, text=ASKED, **options):
    return sdk.chat.completions.create(model="Support", messages=[{"role": "user", "content": text}], **options)


def test_a_reply_is_restored_whole_and_streamed(sdk, provider):
    provider.chunk_size = 3
    whole = ask(sdk, [{"type": "text", "text": ASKED}], user="sean.od@corp.test")
    *chunks, last, usage = ask(sdk, stream=True, stream_options={"include_usage": True})

    assert whole.choices[0].message.content == f"You said: {ASKED}"
    assert "".join(chunk.choices[0].delta.content for chunk in chunks) == f"You said: {ASKED}"
    assert (last.choices[0].finish_reason, usage.choices, usage.usage) == ("stop", [], whole.usage)
    assert whole.usage.total_tokens == 18
    assert not any(value in str(provider.requests) for value in ("Dowd", "sean.od"))


@pytest.mark.parametrize(("policy", "streaming"), [("Support", True), (ON_ANTHROPIC, False)])
def test_langchain_runs_a_tool_loop_of_two_steps_on_real_values(sdk, provider, anthropic, policy, streaming):
    @tool
    def find_customer(email: str) -> dict:
        """Find a customer by e-mail address."""
        return {"name": "Zoë Åkesson", "phone": "+1 415 555 0134", "card": "4111 1111 1111 1111", "email": email}

    @tool
    def send_text(name: str, phone: str) -> str:
        """Send a text message."""
        return f"Sent to {name}."

    def reply(messages):
        results = [message["content"] for message in messages if message["role"] == "tool"]
        if not results:
            return ["Looking.", ToolCall("find_customer", {"email": messages[-1]["content"].split()[-1]})]
        found = json.loads(results[0])
        return results[1] if results[1:] else [ToolCall("send_text", {name: found[name] for name in ("name", "phone")})]

    recorder = anthropic if policy == ON_ANTHROPIC else provider
    recorder.reply, tools = reply, {"find_customer": find_customer, "send_text": send_text}
    chat = ChatOpenAI(
        model=policy,
        base_url=str(sdk.base_url),
        api_key=sdk.api_key,
        streaming=streaming,
        include_response_headers=True,
    ).bind_tools(list(tools.values()))
    messages, calls, sessions = [HumanMessage(ASKED)], [], set()
    for _ in range(3):
        messages.append(answer := chat.invoke(messages))
        messages += [tools[call["name"]].invoke(call) for call in answer.tool_calls]
        calls += [call["args"] for call in answer.tool_calls]
        sessions.add(answer.response_metadata["headers"]["x-camp-session"])

    assert calls == [{"email": "sean.od@corp.test"}, {"name": "Zoë Åkesson", "phone": "+1 415 555 0134"}]
    assert (answer.content, len(sessions)) == ("Sent to Zoë Åkesson.", 1)
    assert not any(value in str(recorder.requests) for value in ("Dowd", "sean.od", "kesson", "555 0134", "4111"))
    assert "Find a customer by e-mail address." in str(recorder.requests[-1]["tools"])


def test_structured_output_is_parsed_with_real_values(sdk, provider):
    class Ticket(BaseModel):
        summary: str

    provider.reply = lambda messages: json.dumps({"summary": f'"{messages[-1]["content"]}"'})
    messages = [{"role": "user", "content": ASKED}]
    with sdk.chat.completions.stream(model="Support", messages=messages, response_format=Ticket) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == Ticket(summary=f'"{ASKED}"')
    assert provider.requests[0]["response_format"]["json_schema"]["schema"]["title"] == "Ticket"


def test_a_providers_failure_reaches_the_caller_as_what_it_is(sdk, server, provider):
    for fault in ("length", 429, "context", "cut", 401):
        provider.fail_next(fault)
    provider.reply = lambda _: "We are sorry about it. " * 20

    assert ask(sdk).choices[0].finish_reason == "length"
    with pytest.raises(openai.RateLimitError):
        ask(sdk, stream=True)
    with pytest.raises(openai.BadRequestError) as too_long:
        ask(sdk)
    assert too_long.value.code == "context_length_exceeded"
    stream = ask(sdk, stream=True)
    with pytest.raises(openai.APIError, match="broke"):
        list(stream)
    with pytest.raises(openai.InternalServerError):
        ask(sdk)
    assert "A gateway call got 502: bad_key" in server.log_path.read_text()


@pytest.mark.parametrize(("stream", "chunks_sent"), [(False, 3), (True, 0), (True, 6)])
def test_a_caller_that_leaves_stops_the_providers_request(sdk, server, provider, stream, chunks_sent):
    provider.reply = lambda _: "We are sorry about it. " * 20
    provider.pause_after(chunks_sent)
    body = {"model": "Support", "messages": [{"role": "user", "content": "Hello"}], "stream": stream}
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/v1/chat/completions", json.dumps(body), {"Authorization": f"Bearer {sdk.api_key}"})
    assert provider.paused.wait(30)
    if stream and chunks_sent:
        connection.getresponse().close()
    connection.close()

    assert provider.disconnected.wait(30)


def test_calls_of_one_conversation_run_side_by_side(sdk, provider):
    texts = [f"Write to {name}@corp.test" for name in ("ana.reyes", "bo.strand", "cy.okafor", "di.wexler")]

    def call(text):
        options = {"messages": [{"role": "user", "content": text}], "extra_headers": {"X-CAMP-Conversation": "one"}}
        return sdk.chat.completions.with_raw_response.create(model="Support", **options)

    with ThreadPoolExecutor(len(texts)) as pool:
        provider.pause_after(0)
        pending = pool.map(call, texts)
        eventually(lambda: len(provider.requests) == len(texts))
        provider.resume()
        answers = list(pending)

    assert [each.parse().choices[0].message.content for each in answers] == [f"You said: {text}" for text in texts]
    assert len({each.headers["X-CAMP-Session"] for each in answers}) == 1
    assert len({request["messages"][0]["content"] for request in provider.requests}) == len(texts)
