"""The recording provider in Anthropic's wire format. Its `reply` still gets plain role and content pairs."""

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


class _Handler(OpenAIHandler):
    refusals = REFUSALS

    def _messages(self, body):
        turns = [{"role": "system", "content": body.get("system", [])}, *body["messages"]]
        return [{"role": turn["role"], "content": block["text"]} for turn in turns for block in turn["content"]]

    def _refusal(self, fault, error):
        status, fields = REFUSALS.get(fault, (fault, {"type": "api_error"}))
        return status, {"type": "error", "error": error | fields}

    def _choice(self, delta, finish_reason=None):
        if "role" not in delta:
            self._typed("content_block_delta", index=1, delta={"type": "text_delta", "text": delta["content"]})
            return
        usage = {"input_tokens": 1, "output_tokens": 1}
        self._typed("message_start", message={"type": "message", "role": "assistant", "content": [], "usage": usage})
        self._typed("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""})
        self._typed("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": "Let me see."})
        self._typed("content_block_stop", index=0)
        self._keep_alive()
        self._typed("content_block_start", index=1, content_block={"type": "text", "text": ""})

    def _keep_alive(self):
        self._typed("ping")

    def _finish(self, fault, error):
        if fault == "stream_error":
            self._typed("error", error=error | {"type": self.provider.stream_error_type})
        elif fault in {"garbled", "cut_in_event", "unfinished"}:
            super()._finish(fault, error)
        else:
            reason = {"length": "max_tokens", "content_filter": "refusal"}.get(fault, self.provider.stop_reason)
            self._typed("content_block_stop", index=1)
            self._typed("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 1})
            self._typed("message_stop")

    def _typed(self, kind, **fields):
        self._write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n")
