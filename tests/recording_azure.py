"""The recording provider in Azure OpenAI's wire format, with the chunks that its content filter adds."""

from tests.recording_provider import OpenAIHandler, RecordingProvider

SAFE = {kind: {"filtered": False, "severity": "safe"} for kind in ("hate", "self_harm", "sexual", "violence")}
ANNOTATION = {"id": "", "object": "", "created": 0, "model": ""}


class RecordingAzure(RecordingProvider):
    def __init__(self):
        super().__init__(_Handler)


class _Handler(OpenAIHandler):
    def _choice(self, delta, finish_reason=None):
        if "role" in delta:
            results = [{"prompt_index": 0, "content_filter_results": SAFE}]
            self._event(ANNOTATION | {"choices": [], "prompt_filter_results": results})
        super()._choice(delta, finish_reason)
        if "role" not in delta:
            # The asynchronous filter reports on text that has gone, even after the finish reason.
            verdict = {"index": 0, "finish_reason": None, "content_filter_results": SAFE}
            self._event(ANNOTATION | {"choices": [verdict]})
