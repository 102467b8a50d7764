import asyncio
import json

import pytest
from agent_framework import Agent, AgentSession, BaseChatClient, Content, Message, agent_middleware, tool
from agent_framework.openai import OpenAIChatClient, OpenAIChatCompletionClient
from pydantic import BaseModel

from engine.integrations.agent_framework import CallStopped, CAMPAgentMiddleware, create_camp_middleware
from tests.engine.integrations.desk import ADDRESS, EMAIL, NAME, PHONE, RECORD, SSN, leaks, looks_up, texts
from tests.tool_provider import ToolCall

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
either_api = pytest.mark.parametrize(
    "client", [OpenAIChatCompletionClient, OpenAIChatClient], ids=["completions", "responses"], indirect=True
)


@pytest.fixture
def wait():
    with asyncio.Runner() as runner:

        async def result(awaitable):
            return await awaitable

        yield lambda awaitable: runner.run(result(awaitable))


@pytest.fixture
def client(request, provider, wait):
    client = getattr(request, "param", OpenAIChatClient)(model="test", api_key="test", base_url=provider.base_url)
    yield client
    wait(client.client.close())


@pytest.fixture
def ask(wait):
    async def streamed(agent, message, **options):
        stream = agent.run(message, stream=True, **options)
        async for _ in stream:
            pass
        return await stream.get_final_response()

    def ask(agent, message, stream=False, **options):
        return wait(streamed(agent, message, **options) if stream else agent.run(message, **options))

    return ask


@both_ways
@either_api
def test_the_history_is_rewritten_once_the_score_passes_the_threshold(client, provider, ask, stream):
    camp = CAMPAgentMiddleware(threshold=1.0)
    agent = Agent(client, middleware=[camp])
    session = agent.create_session()
    ask(agent, f"My name is {NAME}.", stream, session=session)
    assert texts(provider.requests[0]) == [f"My name is {NAME}."]
    assert not camp.triggered

    reply = ask(agent, f"Write to {EMAIL}", stream, session=session)
    assert reply.text == f"You said: Write to {EMAIL}"
    name, email = camp.pseudonym_map[NAME], camp.pseudonym_map[EMAIL]
    assert texts(provider.requests[1]) == [f"My name is {name}.", f"You said: My name is {name}.", f"Write to {email}"]
    assert leaks(provider.requests[1], "Michael", "Torres", "previous_response_id") == []
    assert provider.requests[1]["store"] is False
    assert camp.triggered
    assert camp.cpe_score >= 1.0
    assert leaks(session.to_dict()["state"], NAME, EMAIL) == [NAME, EMAIL]


@both_ways
@either_api
def test_a_tool_gets_real_arguments_and_its_result_is_screened(client, provider, ask, stream):
    asked = []

    def find_customer(email: str) -> str:
        asked.append(email)
        return RECORD

    provider.reply = looks_up
    agent = Agent(client, tools=[find_customer], middleware=[create_camp_middleware(threshold=0)])
    reply = ask(agent, f"Find {EMAIL}", stream)
    assert asked == [EMAIL]
    assert leaks(provider.requests, "torres", "Ingrid", "Halvorsen", "867-2290", "7891") == []
    assert json.loads(texts(provider.requests[1])[-1])["orders"] == 3
    assert "Ingrid Halvorsen" in reply.text
    assert PHONE in reply.text


@either_api
def test_a_tool_that_needs_approval_shows_and_gets_real_arguments(client, provider, ask):
    @tool(approval_mode="always_require")
    def find_customer(email: str) -> str:
        return f"No orders for {email}"

    provider.reply = looks_up
    agent = Agent(client, tools=[find_customer], middleware=[CAMPAgentMiddleware(threshold=0)])
    session = agent.create_session()
    (request,) = ask(agent, f"Find {EMAIL}", session=session).user_input_requests
    assert request.function_call.parse_arguments() == {"email": EMAIL}
    reply = ask(agent, Message("user", [request.to_function_approval_response(True)]), session=session)
    assert reply.text == f"Found No orders for {EMAIL}"
    assert leaks(provider.requests, "torres") == []


@either_api
def test_text_streams_before_the_reply_ends_and_never_shows_a_stand_in(client, provider, wait):
    async def read(agent):
        pieces = []
        async for update in agent.run(f"Please write to {EMAIL} today", stream=True):
            pieces += [part.text for part in update.contents if part.type == "text" and part.merge_mode != "replace"]
            if any(pieces):
                provider.resume()
        return "".join(pieces)

    provider.pause_after(5)
    agent = Agent(client, middleware=[CAMPAgentMiddleware(threshold=0)])
    assert wait(asyncio.wait_for(read(agent), 60)) == f"You said: Please write to {EMAIL} today"


@both_ways
def test_a_blocked_value_ends_the_run_and_stays_out_of_the_session(client, provider, ask, stream):
    agent = Agent(client, middleware=[CAMPAgentMiddleware()])
    session = agent.create_session()
    refusal = ask(agent, f"My SSN is {SSN}.", stream, session=session).text
    assert "Social Security number" in refusal
    assert provider.requests == []
    assert ask(agent, "Where is my order?", stream, session=session).text == "You said: Where is my order?"
    assert leaks([provider.requests, session.to_dict(), refusal], "7891") == []


def test_a_blocked_value_may_be_redacted_instead(client, provider, ask):
    ask(Agent(client, middleware=[CAMPAgentMiddleware(redact_blocked=True)]), f"My SSN is {SSN}.")
    assert texts(provider.requests[0])[0].startswith("My SSN is [")
    assert leaks(provider.requests, "7891") == []


def test_two_sessions_never_share_a_vault(client, provider, ask):
    camp = CAMPAgentMiddleware(threshold=0)
    agent = Agent(client, middleware=[camp])
    first, second = agent.create_session(), agent.create_session()
    ask(agent, f"Write to {EMAIL}", session=first)
    stand_in = camp.pseudonym_map[EMAIL]
    provider.reply = lambda _: f"Try {stand_in}"
    assert ask(agent, "Any address?", session=second).text == f"Try {stand_in}"
    assert (camp.pseudonym_map, camp.cpe_score) == ({}, 0)
    assert ask(agent, "Which address?", session=first).text == f"Try {EMAIL}"


def test_a_session_from_another_process_is_screened_again(client, provider, ask):
    session = AgentSession()
    ask(Agent(client, middleware=[CAMPAgentMiddleware(threshold=0)]), f"I am {NAME}, {EMAIL}", session=session)
    loaded = AgentSession.from_dict(json.loads(json.dumps(session.to_dict())))
    ask(Agent(client, middleware=[CAMPAgentMiddleware(threshold=0)]), "Thanks", session=loaded)
    assert len(texts(provider.requests[1])) == 3
    assert leaks(provider.requests, "Michael", "Torres") == []


@either_api
def test_instructions_and_authors_are_screened(client, provider, ask):
    agent = Agent(client, f"The caller is {EMAIL}.", middleware=[CAMPAgentMiddleware(threshold=0)])
    ask(agent, Message("user", ["Hello"], author_name="Ingrid_Halvorsen"))
    assert ADDRESS.search(texts(provider.requests[0])[0])
    assert leaks(provider.requests, "torres", "Halvorsen") == []


class Contact(BaseModel):
    email: str


@both_ways
@either_api
def test_structured_output_holds_real_values(client, provider, ask, stream):
    provider.reply = lambda messages: json.dumps({"email": ADDRESS.search(messages[-1]["content"])[0]})
    agent = Agent(client, middleware=[CAMPAgentMiddleware(threshold=0)])
    assert ask(agent, f"Save {EMAIL}", stream, options={"response_format": Contact}).value == Contact(email=EMAIL)
    assert leaks(provider.requests, "torres") == []


@pytest.mark.parametrize(
    ("message", "options", "cause"),
    [
        (Message("user", [Content.from_data(b"scan", "image/png")]), {}, "only text"),
        ("Hello", {"session": AgentSession(service_session_id="resp_9")}, "service_session_id"),
        ("Hello", {"options": {"conversation_id": "conv_9"}}, "conversation_id"),
    ],
)
def test_what_cannot_be_screened_is_not_sent(client, provider, ask, message, options, cause):
    with pytest.raises(CallStopped, match=cause):
        ask(Agent(client, middleware=[CAMPAgentMiddleware()]), message, **options)
    assert provider.requests == []


def test_an_agent_whose_calls_cannot_be_reached_is_stopped(client, provider, ask):
    class Bare(BaseChatClient):
        def _inner_get_response(self, *, messages, **options):
            return client.get_response(messages)

    for agent in (
        Agent(Bare(), middleware=[CAMPAgentMiddleware()]),
        Agent(client, require_per_service_call_history_persistence=True, middleware=[CAMPAgentMiddleware()]),
    ):
        with pytest.raises(CallStopped, match="cannot guard"):
            ask(agent, "Hello")
    assert provider.requests == []


def test_a_bare_answer_after_a_restart_is_read_with_its_question(client, provider, ask):
    provider.reply = lambda _: "What is your SSN?"
    session = AgentSession()
    for text in ("Hello", SSN.replace("-", "")):
        ask(Agent(client, middleware=[CAMPAgentMiddleware()]), text, session=session)
    assert texts(provider.requests[1]) == ["Hello", "What is your SSN?", "[BLOCKED]"]


@both_ways
def test_an_agent_that_is_a_tool_is_part_of_the_conversation(client, provider, ask, stream):
    replies = iter([ToolCall("greeter", {"task": f"Please thank {NAME}."}), "Hello", "Done", "Hello"])
    provider.reply = lambda _: next(replies)
    camp = CAMPAgentMiddleware(threshold=1.0)
    greeter = Agent(client, name="greeter", middleware=[CAMPAgentMiddleware(threshold=1.0)])
    ask(Agent(client, tools=[greeter.as_tool()], middleware=[camp]), f"I am {NAME}, {EMAIL}", stream)
    assert texts(provider.requests[1]) == [f"Please thank {camp.pseudonym_map[NAME]}."]
    ask(greeter, f"Please thank {NAME}.")
    assert texts(provider.requests[3]) == [f"Please thank {NAME}."]


def test_a_run_that_other_middleware_retries_is_masked_once(client, provider, ask):
    @agent_middleware
    async def twice(context, call_next):
        await call_next()
        await call_next()

    camp = CAMPAgentMiddleware(threshold=0)
    ask(Agent(client, middleware=[twice, camp]), f"Write to {EMAIL}")
    assert list(map(texts, provider.requests)) == [[f"Write to {camp.pseudonym_map[EMAIL]}"]] * 2
