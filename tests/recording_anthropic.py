"""The recording provider in Anthropic's wire format. Its `reply` still gets OpenAI-shaped messages, one a block."""

import json

from tests.recording_provider import OpenAIHandler, RecordingProvider

REFUSALS = {
    "quota": (400, {"type": "invalid_request_error", "message": "Your credit balance is too low."}),
    "unknown_model": (404, {"type": "not_found_error"}),
    "context": (400, {"type": "invalid_request_error", "message": "prompt is too long: 9 tokens > 8 maximum"}),
    "small_model": (400, {"message": "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens"}),
}


class RecordingAnthropic(RecordingProvider):
    def __init__(self):
        super().__init__(_Handler)

    def reset(self):
        super().reset()
        self.stop_reason = "end_turn"
        self.stream_error_type = "overloaded_error"


def _message(role, block):
    if block["type"] == "tool_use":
        function = {"name": block["name"], "arguments": json.dumps(block["input"])}
        return {"role": role, "content": None, "tool_calls": [{"id": block["id"], "function": function}]}
    if block["type"] == "tool_result":
        text = "".join(part["text"] for part in block.get("content", []))
        return {"role": "tool", "tool_call_id": block["tool_use_id"], "content": text}
    return {"role": role, "content": block["text"]}


class _Handler(OpenAIHandler):
    refusals = REFUSALS

    def _messages(self, body):
        turns = [{"role": "system", "content": body.get("system", [])}, *body["messages"]]
        return [_message(turn["role"], block) for turn in turns for block in turn["content"]]

    def _refusal(self, fault, error):
        status, fields = REFUSALS.get(fault, (fault, {"type": "api_error"}))
        return status, {"type": "error", "error": error | fields}

    def _choice(self, delta, finish_reason=None):
        if "role" not in delta:
            self._typed("content_block_delta", index=1, delta={"type": "text_delta", "text": delta["content"]})
            return
        usage = {"input_tokens": self.provider.usage[0], "output_tokens": 1} if self.provider.usage else {}
        self._typed("message_start", message={"type": "message", "role": "assistant", "content": [], "usage": usage})
        self._typed("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""})
        self._typed("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": "Let me see."})
        self._typed("content_block_stop", index=0)
        self._keep_alive()
        self._typed("content_block_start", index=1, content_block={"type": "text", "text": ""})

    def _tool_call(self, index, call_id, name, fragments):
        self._typed("content_block_stop", index=index + 1)
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        self._typed("content_block_start", index=index + 2, content_block=block)
        for fragment in ["", *fragments]:
            delta = {"type": "input_json_delta", "partial_json": fragment}
            self._typed("content_block_delta", index=index + 2, delta=delta)

    def _keep_alive(self):
        self._typed("ping")

    def _finish(self, fault, error):
        if fault == "stream_error":
            self._typed("error", error=error | {"type": self.provider.stream_error_type})
        elif fault in {"garbled", "cut_in_event", "unfinished"}:
            super()._finish(fault, error)
        else:
            usual = "tool_use" if self.tool_calls else self.provider.stop_reason
            reason = {"length": "max_tokens", "content_filter": "refusal"}.get(fault, usual)
            usage = {"output_tokens": self.provider.usage[1]} if self.provider.usage else {}
            self._typed("content_block_stop", index=len(self.tool_calls) + 1)
            self._typed("message_delta", delta={"stop_reason": reason}, usage=usage)
            self._typed("message_stop")

    def _typed(self, kind, **fields):
        self._write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n")
