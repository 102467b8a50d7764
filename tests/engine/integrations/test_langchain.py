import asyncio
import json
from operator import itemgetter
from types import SimpleNamespace

import httpx
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware, wrap_model_call
from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.language_models import BaseChatModel, BaseLLM, SimpleChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langchain_core.runnables.history import RunnableWithMessageHistory
from langchain_openai import ChatOpenAI, OpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from engine.integrations.langchain import CallStopped, CAMPCallbackHandler, CAMPChain, CAMPMiddleware
from engine.integrations.langchain.patch import wrap_entry_points
from tests.engine.integrations.desk import ADDRESS, EMAIL, NAME, PHONE, RECORD, SSN, leaks, looks_up, texts
from tests.tool_provider import ToolCall

WAYS = ["invoke", "ainvoke", "stream", "astream"]
every_way = pytest.mark.parametrize("way", WAYS)


@pytest.fixture(autouse=True)
def is_patched():
    """Each test starts with LangChain as it ships, so that none passes on an earlier one's patch."""
    shipped = {base: dict(vars(base)) for base in (BaseChatModel, BaseLLM)}

    def changed():
        return [(base, name) for base, own in shipped.items() for name in own if vars(base)[name] is not own[name]]

    yield lambda: bool(changed())
    for base, name in changed():
        setattr(base, name, shipped[base][name])
    wrap_entry_points.cache_clear()


@pytest.fixture
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture
def settings(provider, runner):
    """The client's shared connections would outlive a test's event loop."""
    connections = httpx.AsyncClient(verify=False)
    with httpx.Client(verify=False) as blocking:
        clients = {"http_client": blocking, "http_async_client": connections}
        yield {"model": "test", "api_key": "test", "base_url": provider.base_url, **clients}
    runner.run(connections.aclose())


@pytest.fixture
def model(settings):
    return ChatOpenAI(**settings)


@pytest.fixture(params=[False, True], ids=["completions", "responses"])
def either_api(request, settings):
    return ChatOpenAI(**settings, use_responses_api=request.param)


@pytest.fixture
def run(runner):
    async def collect(chunks):
        return [chunk async for chunk in chunks]

    def run(chain, way, *args, **options):
        """What the chain gave, as a list of chunks."""
        result = getattr(chain, way)(*args, **options)
        if way.startswith("a"):
            result = runner.run(result if way == "ainvoke" else collect(result))
        return [result] if way.endswith("invoke") else list(result)

    return run


def thread(name):
    return {"configurable": {"thread_id": name}}


@every_way
def test_a_chain_masks_its_whole_prompt_and_restores_the_reply(either_api, provider, run, way):
    prompt = ChatPromptTemplate([("system", "The caller is {name}."), ("user", "{question}")])
    chain = CAMPChain.from_runnable(prompt | either_api | StrOutputParser(), threshold=0)
    chunks = run(chain, way, {"name": NAME, "question": f"Please write to {EMAIL} today"})
    assert "".join(chunks) == f"You said: Please write to {EMAIL} today"
    assert (len(list(filter(None, chunks))) > 1) == way.endswith("stream")
    stand_ins = chain.handler.pseudonym_map
    assert texts(provider.requests[0]) == [
        f"The caller is {stand_ins[NAME]}.",
        f"Please write to {stand_ins[EMAIL]} today",
    ]
    assert chain.handler.triggered
    assert chain.handler.last_result.decision == "PSEUDONYMIZE"


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_the_history_is_rewritten_once_the_score_passes_the_threshold(either_api, provider):
    history = InMemoryChatMessageHistory()
    chain = CAMPChain.from_runnable(RunnableWithMessageHistory(either_api, lambda _: history), threshold=1.0)
    config = {"configurable": {"session_id": "a"}}
    chain.invoke(f"My name is {NAME}.", config)
    assert texts(provider.requests[0]) == [f"My name is {NAME}."]
    chain.invoke(f"Write to {EMAIL}", config)
    name, email = map(chain.handler.pseudonym_map.get, (NAME, EMAIL))
    assert texts(provider.requests[1]) == [f"My name is {name}.", f"You said: My name is {name}.", f"Write to {email}"]
    assert history.messages[-1].text == f"You said: Write to {EMAIL}"


@pytest.mark.parametrize(
    ("way", "by_middleware"),
    [("invoke", False), ("astream", False), ("ainvoke", True), ("stream", True)],
)
def test_an_agents_tool_gets_real_arguments_and_its_result_is_screened(
    either_api, provider, run, way, by_middleware, is_patched
):
    asked = []

    def find_customer(email: str) -> str:
        """Look a customer up."""
        asked.append(email)
        return RECORD

    provider.reply = looks_up
    if by_middleware:
        agent = create_agent(either_api, [find_customer], middleware=[CAMPMiddleware(threshold=0)])
    else:
        agent = CAMPChain.from_runnable(create_agent(either_api, [find_customer]), threshold=0)
    assert is_patched() != by_middleware
    streams = way.endswith("stream")
    chunks = run(agent, way, {"messages": [("user", f"Find {EMAIL}")]}, stream_mode="messages" if streams else "values")
    messages = [message for message, _ in chunks] if streams else chunks[0]["messages"]
    reply = "".join(message.text for message in messages if isinstance(message, AIMessage))
    assert asked == [EMAIL]
    assert leaks(provider.requests, "torres", "Ingrid", "Halvorsen", "867-2290", "7891") == []
    assert json.loads(texts(provider.requests[1])[-1])["orders"] == 3
    assert reply.count("Ingrid Halvorsen") == reply.count(PHONE) == 1


@pytest.mark.parametrize("by_middleware", [False, True])
def test_two_threads_never_share_a_vault(model, provider, by_middleware):
    if by_middleware:
        camp = CAMPMiddleware(threshold=0)
        agent = create_agent(model, checkpointer=InMemorySaver(), middleware=[camp])
    else:
        camp = agent = CAMPChain.from_runnable(create_agent(model, checkpointer=InMemorySaver()), threshold=0)

    def ask(text, name):
        return agent.invoke({"messages": [("user", text)]}, thread(name))["messages"][-1].text

    ask(f"Write to {EMAIL}", "a")
    stand_in = camp.handler_for(thread("a")).pseudonym_map[EMAIL]
    provider.reply = lambda _: f"Try {stand_in}"
    assert ask("Any address?", "b") == f"Try {stand_in}"
    assert camp.handler_for(thread("b")).cpe_score == 0
    assert ask("Which address?", "a") == f"Try {EMAIL}"
    camp.forget(thread("a"))
    assert camp.handler_for(thread("a")).pseudonym_map == {}
    ask("And now?", "a")
    assert leaks(provider.requests, "torres") == []


def test_the_same_model_outside_the_chain_is_left_alone(model, provider):
    for runnable in (model, lambda text: model.invoke(text)):
        CAMPChain.from_runnable(runnable, threshold=0).invoke(f"Write to {EMAIL}")
        model.invoke(f"Write to {EMAIL}")
    assert [leaks(request, EMAIL) for request in provider.requests] == [[], [EMAIL]] * 2


def test_a_composed_chain_is_guarded_without_patching_langchain(settings, model, provider, is_patched):
    provider.reply = lambda messages: json.dumps({"email": ADDRESS.search(messages[-1]["content"])[0]})
    branches = RunnablePassthrough.assign(
        retried=itemgetter("text") | model.with_retry().with_fallbacks([model]) | StrOutputParser(),
        parsed=itemgetter("text") | model.with_structured_output(Contact, include_raw=True),
        completed=itemgetter("text") | OpenAI(**settings).bind(stop=["."]),
    )
    result = CAMPChain.from_runnable(branches, threshold=0).invoke({"text": f"Save {EMAIL}"})
    assert json.loads(result["retried"]) == json.loads(result["completed"]) == {"email": EMAIL}
    assert result["parsed"]["parsed"] == Contact(email=EMAIL)
    assert (len(provider.requests), leaks(provider.requests, "torres"), is_patched()) == (3, [], False)


def test_a_model_that_hands_its_calls_to_another_is_guarded(model, provider):
    class Relay(SimpleChatModel):
        _llm_type = property(lambda _: "relay")

        def _call(self, messages, *args, **options):
            return model.invoke(messages).text

    chain = CAMPChain.from_runnable(Relay() | StrOutputParser(), threshold=0)
    assert chain.invoke(f"Write to {EMAIL}") == f"You said: Write to {EMAIL}"
    assert leaks(provider.requests, "torres") == []


def test_a_model_that_other_middleware_picks_is_guarded_or_stopped(settings, model, provider):
    question = {"messages": [("user", f"Write to {EMAIL}")]}
    swap = wrap_model_call(lambda request, handler: handler(request.override(model=model)), name="swap")
    with pytest.raises(CallStopped, match="Put CAMPMiddleware last"):
        create_agent(model, middleware=[CAMPMiddleware(threshold=0), swap]).invoke(question)
    assert provider.requests == []

    refused = ChatOpenAI(**settings, use_responses_api=True, model_kwargs={"conversation": "conv_9"})
    agent = create_agent(refused, middleware=[ModelFallbackMiddleware(model), CAMPMiddleware(threshold=0)])
    assert agent.invoke(question)["messages"][-1].text == f"You said: Write to {EMAIL}"
    assert (len(provider.requests), leaks(provider.requests, "torres")) == (1, [])


@pytest.mark.parametrize("way", ["invoke", "ainvoke"])
def test_a_chain_that_an_agents_tool_runs_is_part_of_its_conversation(model, provider, run, way):
    def greet() -> str:
        """Greet the customer."""
        return CAMPChain.from_runnable(model, threshold=1.0).invoke(f"Please thank {NAME}.").text

    replies = iter([ToolCall("greet", {}), "Hello", "Done"])
    provider.reply = lambda _: next(replies)
    camp = CAMPMiddleware(threshold=1.0)
    run(create_agent(model, [greet], middleware=[camp]), way, {"messages": [("user", f"I am {NAME}, {EMAIL}")]})
    assert texts(provider.requests[1]) == [f"Please thank {camp.handler.pseudonym_map[NAME]}."]


def test_a_model_that_a_function_calls_is_guarded(model, provider):
    chain = CAMPChain.from_runnable(RunnableLambda(lambda text: model.invoke(f"{text} and {PHONE}").text), threshold=0)
    assert chain.invoke(f"Use {EMAIL}") == f"You said: Use {EMAIL} and {PHONE}"
    assert leaks(provider.requests, "torres", "867-2290") == []


@every_way
def test_a_runnable_without_a_model_is_taken_for_one(run, way):
    seen = []
    chain = CAMPChain.from_runnable(RunnableLambda(lambda given: seen.append(given) or given["input"]), threshold=0)
    assert "".join(run(chain, way, {"input": f"Write to {EMAIL}"})) == f"Write to {EMAIL}"
    assert seen == [{"input": f"Write to {chain.handler.pseudonym_map[EMAIL]}"}]


@every_way
def test_a_text_model_is_guarded(settings, provider, run, way):
    chain = CAMPChain.from_runnable(OpenAI(**settings), threshold=0)
    assert "".join(run(chain, way, f"Write to {EMAIL}")) == f"You said: Write to {EMAIL}"
    assert leaks(provider.requests, "torres") == []


class Contact(BaseModel):
    email: str


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
@pytest.mark.parametrize("way", ["invoke", "stream"])
def test_structured_output_holds_real_values(model, provider, run, method, way):
    def reply(messages):
        call = ToolCall("Contact", {"email": ADDRESS.search(messages[-1]["content"])[0]})
        return call if method == "function_calling" else call.json

    provider.reply = reply
    chain = CAMPChain.from_runnable(model.with_structured_output(Contact, method=method), threshold=0)
    assert run(chain, way, f"Save {EMAIL}")[-1] == Contact(email=EMAIL)
    assert leaks(provider.requests, "torres") == []


@pytest.mark.parametrize("way", ["invoke", "stream"])
def test_a_json_reply_stays_json_and_is_not_scored_when_it_comes_back(model, provider, run, way):
    badge = {"entity": "BADGE", "pattern": r'B"\d{4}', "score": 1.0}
    chain = CAMPChain.from_runnable(model | StrOutputParser(), threshold=0, extra_patterns=[badge])
    provider.reply = lambda _: '{"badge":"[BADGE_1]","ask":"Ada Whitlock"}'
    reply = "".join(run(chain, way, 'Unlock B"2048'))
    assert json.loads(reply) == {"badge": 'B"2048', "ask": "Ada Whitlock"}
    chain.invoke([("user", 'Unlock B"2048'), ("ai", reply), ("user", "Thanks")])
    assert texts(provider.requests[1])[1] == provider.reply(None)


def test_json_that_is_cut_off_is_read_through_its_escapes(model, provider):
    CAMPChain.from_runnable(model, threshold=0).invoke([f"I am {NAME}.", '{"note": "Caller:\\nmichael torres", "ord'])
    assert leaks(provider.requests, "michael", "torres") == []


def test_a_chain_redacts_a_blocked_value(model, provider):
    chain = CAMPChain.from_runnable(model)
    chain.invoke(f"My SSN is {SSN}.")
    assert texts(provider.requests[0])[0].startswith("My SSN is [")
    assert chain.handler.last_result.decision == "BLOCK"


def test_what_cannot_be_screened_is_not_sent(settings, provider):
    chain = CAMPChain.from_runnable(ChatOpenAI(**settings, use_responses_api=True))
    with pytest.raises(CallStopped, match="only text"):
        chain.invoke([HumanMessage([{"type": "image", "base64": "c2Nhbg==", "mime_type": "image/png"}])])
    with pytest.raises(CallStopped, match="previous_response_id"):
        chain.invoke("Hello", previous_response_id="resp_9")
    assert provider.requests == []


def test_a_client_that_would_leave_the_history_with_the_provider_resends_it(settings, provider):
    chain = CAMPChain.from_runnable(ChatOpenAI(**settings, use_previous_response_id=True), threshold=1.0)
    first = HumanMessage(f"My name is {NAME}.")
    chain.invoke([first, chain.invoke([first]), HumanMessage(f"Write to {EMAIL}")])
    assert len(texts(provider.requests[1])) == 3
    assert leaks(provider.requests[1], "Torres", "previous_response_id") == []


@every_way
def test_the_callback_lets_a_call_go_until_it_needs_masking(model, provider, run, way):
    handler = CAMPCallbackHandler(threshold=1.0)
    run(model, way, f"My name is {NAME}.", {"callbacks": [handler]})
    assert (handler.last_result.decision, handler.triggered) == ("PASS", False)
    with pytest.raises(CallStopped, match="CAMPChain"):
        run(model, way, f"Write to {EMAIL}", {"callbacks": [handler]})
    assert (handler.last_result.decision, handler.triggered) == ("PSEUDONYMIZE", True)
    assert handler.cpe_score >= 1.0
    assert len(provider.requests) == 1


@every_way
@pytest.mark.parametrize("kind", [ChatOpenAI, OpenAI])
def test_the_callback_stops_a_blocked_value(kind, settings, provider, run, way):
    with pytest.raises(CallStopped, match="CAMPChain"):
        run(kind(**settings, callbacks=[CAMPCallbackHandler()]), way, f"My SSN is {SSN}.")
    assert provider.requests == []


def test_the_callback_stops_a_tools_result(model, provider):
    def find_customer(email: str) -> str:
        """Look a customer up."""
        return RECORD

    provider.reply = looks_up
    with pytest.raises(CallStopped, match="CAMPChain"):
        create_agent(model, [find_customer]).invoke(
            {"messages": [("user", f"Find {EMAIL}")]}, {"callbacks": [CAMPCallbackHandler()]}
        )
    assert len(provider.requests) == 1


def test_instructions_in_a_models_settings_are_screened(settings, provider):
    model = ChatOpenAI(**settings, use_responses_api=True, model_kwargs={"instructions": f"The caller is {EMAIL}."})
    chain = CAMPChain.from_runnable(model, threshold=0)
    chain.invoke("Hello")
    assert texts(provider.requests[0]) == [f"The caller is {chain.handler.pseudonym_map[EMAIL]}.", "Hello"]


def test_a_chain_within_another_is_part_of_its_conversation(model, provider):
    inner = CAMPChain.from_runnable(model, threshold=1.0)
    ask_inner = RunnableLambda(lambda _: inner.invoke(f"Please thank {NAME}."))
    ask_for_another = RunnableLambda(lambda _: inner.invoke("Hello", thread("b")))
    outer = CAMPChain.from_runnable(model | ask_inner | ask_for_another, threshold=1.0)
    outer.invoke(f"I am {NAME}, {EMAIL}", thread("a"))
    assert texts(provider.requests[1]) == [f"Please thank {outer.handler.pseudonym_map[NAME]}."]
    assert inner.handler.pseudonym_map == {}


@pytest.mark.parametrize("form", ["made on each call", "an attribute", "declared"])
def test_a_function_that_reaches_its_model_indirectly_keeps_real_values(settings, model, provider, form):
    seen, bot = [], SimpleNamespace(model=model)
    functions = {
        "made on each call": lambda text: seen.append(text) or [ChatOpenAI(**settings).invoke(text) for _ in "1"],
        "an attribute": lambda text: seen.append(text) or bot.model.invoke(text),
        "declared": lambda text: seen.append(text) or vars(bot)["model"].invoke(text),
    }
    chain = CAMPChain.from_runnable(functions[form], threshold=0, is_model=False if form == "declared" else None)
    chain.invoke(f"Write to {EMAIL}")
    assert seen == [f"Write to {EMAIL}"]
    assert texts(provider.requests[0]) == [f"Write to {chain.handler.pseudonym_map[EMAIL]}"]


def test_roles_and_field_names_are_not_taken_for_data():
    seen = []
    chain = CAMPChain.from_runnable(lambda given: seen.append(given), threshold=0)
    given = {"lang": "en", "tone": "formal", "messages": [("ai", "Hello"), ("user", "Mind your tone")]}
    chain.invoke(given)
    assert (seen, chain.handler.cpe_score, chain.handler.pseudonym_map) == ([given], 0, {})
    assert "user" not in chain.handler.last_result.rewritten_history


def test_a_runnable_taken_for_the_model_gets_text_blocks_but_no_image():
    seen = []
    chain = CAMPChain.from_runnable(lambda given: seen.append(given), threshold=0)
    with pytest.raises(CallStopped, match="only text"):
        chain.invoke([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,scan"}}]}])
    chain.invoke([{"role": "user", "content": [{"type": "text", "text": EMAIL}]}])
    assert seen == [[{"role": "user", "content": [{"type": "text", "text": chain.handler.pseudonym_map[EMAIL]}]}]]
