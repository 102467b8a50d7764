"""POST /v1/chat/completions, whole or as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from django.http import HttpRequest, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase

from sessions_app.gateway.calls import CONVERSATION_HEADER
from sessions_app.gateway.envelope import as_gateway_error, endpoint
from sessions_app.gateway.fields import Call, parse
from sessions_app.gateway.following import Follower
from sessions_app.gateway.outcomes import Completion
from sessions_app.models import ApiKey

# A smaller body is parsed in less time than a thread takes to start on it.
_PARSED_AT_ONCE = 20_000


@endpoint("POST")
async def completions(request: HttpRequest, key: ApiKey) -> HttpResponseBase:
    body, follower = request.body, Follower()
    call = parse(body) if len(body) < _PARSED_AT_ONCE else await asyncio.to_thread(parse, body)
    await follower.submit(key, call, request.headers.get(CONVERSATION_HEADER, "").strip())
    about = {"id": f"chatcmpl-{follower.call_id.hex}", "created": int(time.time()), "model": call.model}
    headers = {"X-CAMP-Session": str(follower.session_id)}
    reply = follower.reply()
    # The status waits for the first word, so that a client can tell a call that failed, and retry it.
    first = await anext(reply)
    while not (first and (call.stream or isinstance(first, Completion))):
        first = await anext(reply)
    if isinstance(first, Completion) and not call.stream:
        return JsonResponse(about | _whole(first), headers=headers)
    return StreamingHttpResponse(_events(call, about, first, reply), content_type="text/event-stream", headers=headers)


def _whole(completion: Completion) -> dict[str, Any]:
    message = completion.message | {"refusal": None}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": completion.finish_reason}
    return {"object": "chat.completion", "choices": [choice]} | (
        {"usage": completion.usage} if completion.usage else {}
    )


async def _events(
    call: Call, about: dict[str, Any], first: str | Completion, rest: AsyncIterator[str | Completion]
) -> AsyncIterator[str]:
    head = about | {"object": "chat.completion.chunk"} | ({"usage": None} if call.include_usage else {})

    def written(piece: str | Completion) -> str:
        if isinstance(piece, Completion):
            return "".join(_event(head | chunk) for chunk in _last_chunks(piece, call)) + "data: [DONE]\n\n"
        return _event(head | _choice({"content": piece})) if piece else ": still here\n\n"

    yield _event(head | _choice({"role": "assistant", "content": ""})) + written(first)
    try:
        async for piece in rest:
            yield written(piece)
    except Exception as error:
        yield _event(as_gateway_error(error).body())


def _last_chunks(completion: Completion, call: Call) -> Iterator[dict[str, Any]]:
    """A tool call comes whole, since only whole values can be restored, and half a call is of no use."""
    for index, tool_call in enumerate(completion.message.get("tool_calls", ())):
        yield _choice({"tool_calls": [{"index": index} | tool_call]})
    yield _choice({}, completion.finish_reason)
    if call.include_usage and completion.usage:
        yield {"choices": [], "usage": completion.usage}


def _choice(delta: dict[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
    return {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}]}


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
