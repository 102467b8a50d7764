"""The recording provider as the frameworks' OpenAI clients use it: tool calls, whole replies, and all three APIs."""

import json
from dataclasses import dataclass

from tests.recording_provider import OpenAIHandler

_HEAD = {"id": "resp_1", "created": 0, "created_at": 0, "model": "test"}


@dataclass(frozen=True)
class ToolCall:
    """A `reply` function may return this, or a list of texts and these."""

    name: str
    arguments: dict

    @property
    def json(self):
        return json.dumps(self.arguments)


def messages_of(body):
    """Any request as a list of roles and texts."""
    if "prompt" in body:
        return [{"role": "user", "content": _text(body["prompt"])}]
    items = body.get("messages") or body["input"]
    instructions = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    return instructions + [_message(item) for item in items]


def _message(item):
    if item.get("type") == "function_call_output":
        return {"role": "tool", "content": _text(item["output"])}
    calls = [call["function"]["arguments"] for call in item.get("tool_calls", ())]
    text = _text(item.get("content") or "") + item.get("arguments", "") + "".join(calls)
    return {"role": item.get("role", "assistant"), "content": text}


def _text(content):
    if isinstance(content, str):
        return content
    return "".join(part if isinstance(part, str) else part["text"] for part in content)


class ToolHandler(OpenAIHandler):
    def _messages(self, body):
        self.streams = body.get("stream")
        return messages_of(body)

    def _respond(self, messages, fault):
        if fault:
            return super()._respond(messages, fault)
        reply = self.provider.reply(messages)
        parts = reply if isinstance(reply, list) else [reply]
        text = "".join(part for part in parts if isinstance(part, str))
        number = len(self.provider.requests)
        calls = {f"call_{number}_{index}": part for index, part in enumerate(parts) if isinstance(part, ToolCall)}
        api = {"/v1/chat/completions": self._chat, "/v1/responses": self._responses, "/v1/completions": self._plain}
        whole, events = api[self.path](text, calls)
        if not self.streams:
            return self._send(200, {"Content-Type": "application/json"}, json.dumps(whole))
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for number, event in enumerate(events):
            self._hold_if_asked(number)
            self._event(event)
        self._write("data: [DONE]\n\n")
        return self._write("")

    def _pieces(self, text):
        size = self.provider.chunk_size
        return [text[start : start + size] for start in range(0, len(text), size)]

    def _plain(self, text, calls):
        def body(text, reason):
            return _HEAD | {"choices": [{"index": 0, "text": text, "finish_reason": reason, "logprobs": None}]}

        return body(text, "stop") | {"usage": {}}, [body(piece, None) for piece in self._pieces(text)]

    def _chat(self, text, calls):
        def body(reason, **fields):
            kind = "chat.completion.chunk" if "delta" in fields else "chat.completion"
            return _HEAD | {"object": kind, "choices": [{"index": 0, "finish_reason": reason, **fields}]}

        def function(call_id, name, arguments):
            return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}

        reason = "tool_calls" if calls else "stop"
        message = {"role": "assistant", "content": text or None}
        deltas = [{"role": "assistant", "content": ""}, *({"content": piece} for piece in self._pieces(text))]
        for index, (call_id, call) in enumerate(calls.items()):
            message.setdefault("tool_calls", []).append(function(call_id, call.name, call.json))
            pieces = [function(call_id, call.name, "")]
            pieces += ({"function": {"arguments": piece}} for piece in self._pieces(call.json))
            deltas += ({"tool_calls": [{"index": index, **piece}]} for piece in pieces)
        return body(reason, message=message), [*(body(None, delta=delta) for delta in deltas), body(reason, delta={})]

    def _responses(self, text, calls):
        response = _HEAD | {"object": "response", "status": "completed", "output": [], "tools": []}
        events = [{"type": "response.created", "response": response | {"status": "in_progress", "output": []}}]

        def add(item, empty, kind, field, value):
            place = {"output_index": len(response["output"]), "item_id": item["id"], "content_index": 0}
            events.append({"type": "response.output_item.added", "item": item | empty, **place})
            for part in item.get("content", ()):
                events.append({"type": "response.content_part.added", "part": part | {"text": ""}, **place})
            events.extend({"type": f"response.{kind}.delta", "delta": piece, **place} for piece in self._pieces(value))
            events.append({"type": f"response.{kind}.done", field: value, **place})
            events.append({"type": "response.output_item.done", "item": item, **place})
            response["output"].append(item)

        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            item = {"type": "message", "id": f"msg_{len(self.provider.requests)}", "role": "assistant"}
            add(item | {"content": content, "status": "completed"}, {"content": []}, "output_text", "text", text)
        for call_id, call in calls.items():
            item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": call.name}
            add(item | {"arguments": call.json}, {"arguments": ""}, "function_call_arguments", "arguments", call.json)
        return response, [*events, {"type": "response.completed", "response": response}]
