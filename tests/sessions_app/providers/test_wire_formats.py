"""A message's whole way, from screening through each provider's SDK and wire format to the stored turn."""

from dataclasses import replace

import openai
import pytest

from sessions_app.models import Connection, Policy
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from tests.recording_anthropic import RecordingAnthropic
from tests.recording_azure import RecordingAzure
from tests.recording_provider import RecordingProvider

pytestmark = pytest.mark.one_database

SERVERS = {
    "openai": ("openai", RecordingProvider, "/v1"),
    "azure": ("azure", RecordingAzure, "/openai/v1"),
    "azure deployment": ("azure", RecordingAzure, "/openai/deployments/chat?api-version=2024-10-21"),
    "anthropic": ("anthropic", RecordingAnthropic, ""),
}
FIRST_HALF = "First, open the order and check its status. "
REPLY = FIRST_HALF + "Second, ask the carrier to trace the parcel."


@pytest.fixture(params=SERVERS)
def model(request, installed):
    """`heard` holds each request's messages, as the server read them."""
    kind, server_type, path = SERVERS[request.param]
    with server_type() as server:
        address = server.base_url.removesuffix("/v1") + path
        connection = Connection.objects.create(name="Ours", kind=kind, model="chat", base_url=address, api_key="key")
        general = Policy.objects.get(name="General")
        save_policy(None, general.pk, replace(draft_of(general), provider=connection), 1)
        server.heard = []
        server.reply = lambda messages: server.heard.append(messages) or REPLY
        yield server


def last_conversation(model):
    return [(message["role"], message["content"]) for message in model.heard[-1] if message["role"] != "system"]


def test_a_whole_reply_is_stored_and_a_blocked_value_stays_behind(model, say, session):
    turn = say("My SSN is 512-34-7891.")

    assert (turn.status, turn.reply.text, session.requests.count()) == ("done", REPLY, 1)
    assert last_conversation(model) == [("user", "My SSN is [BLOCKED].")]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("length", "length limit"),
        ("cut", "broke"),
        ("cut_in_event", "broke"),
        ("unfinished", "broke"),
        ("stream_error", "error of its own"),
    ],
)
def test_a_reply_cut_short_is_kept_as_failed_and_the_next_request_holds_it(model, say, session, fault, advice):
    model.fail_next(fault)
    turn = say("Where is the parcel?")

    assert (turn.status, advice in turn.error) == ("failed", True)
    assert turn.reply.text.startswith("First, open the order")
    assert (REPLY if fault == "length" else FIRST_HALF).startswith(turn.reply.text)

    assert say("Continue").status == "done"
    expected = [("user", "Where is the parcel?"), ("assistant", turn.reply.text), ("user", "Continue")]
    assert last_conversation(model) == expected
    assert len(model.requests) == session.requests.count() == 2


def test_an_unknown_finish_reason_is_not_recorded_as_done(model, say):
    model.finish_reason = model.stop_reason = "unheard_of"
    turn = say("Where is the parcel?")

    assert (turn.status, "without saying that its reply was complete" in turn.error) == ("failed", True)


def test_after_a_refusal_the_roles_still_alternate(model, say):
    model.fail_next(503)
    say("Where is the parcel?")
    say("Are you there?")

    roles = [message["role"] for message in model.requests[-1]["messages"] if message["role"] != "system"]
    assert roles == [("user", "assistant")[position % 2] for position in range(len(roles))]


@pytest.mark.parametrize("model", ["openai", "azure deployment"], indirect=True)
def test_the_sdks_own_call_agrees_with_the_client_and_understands_the_recording_server(model, say):
    say("Where is the parcel?")
    if isinstance(model, RecordingAzure):
        endpoint = model.base_url.removesuffix("/v1")
        sdk = openai.AzureOpenAI(api_key="key", azure_endpoint=endpoint, api_version="2024-10-21")
    else:
        sdk = openai.OpenAI(api_key="key", base_url=model.base_url)
    with sdk:
        options = {"stream": True, "store": False, "stream_options": {"include_usage": True}}
        chunks = sdk.chat.completions.create(model="chat", messages=model.heard[0], **options)
        deltas = [choice.delta for chunk in chunks for choice in chunk.choices if choice.delta]

    assert "".join(delta.content or "" for delta in deltas) == REPLY
    ours, theirs = model.calls
    assert (ours.path, model.requests[0]) == (theirs.path, model.requests[1])
    assert ours.headers.get("api-key") == theirs.headers.get("api-key")
