"""An OpenAI-compatible server on loopback that records what it receives and misbehaves on request."""

import json
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Refusals as real servers word them: kind -> (status, the fields of the error).
REFUSALS = {
    "quota": (429, {"type": "insufficient_quota", "code": "insufficient_quota"}),
    "unknown_model": (404, {"code": "model_not_found"}),
    "context": (400, {"code": "context_length_exceeded"}),
    "context_vllm": (400, {"code": 400, "message": "This model's maximum context length is 4096 tokens."}),
    "context_llama_cpp": (400, {"code": 400, "type": "exceed_context_size_error"}),
    "prompt_filtered": (400, {"code": "content_filter"}),
    "too_large": (429, {"code": "rate_limit_exceeded", "message": "Request too large for gpt-4o on tokens per min."}),
    "bad_key_gemini": (400, {"status": "INVALID_ARGUMENT", "message": "API key not valid. Please pass a valid one."}),
    "no_usage": (400, {"message": "Unrecognized request argument supplied: stream_options"}),
    "no_temperature": (400, {"message": "Unsupported value: 'temperature' does not support 0 with this model."}),
    "no_store": (400, {"message": "Unrecognized request argument supplied: store"}),
}
ODD_STREAMS = {
    "timeout",  # no response at all
    "hang_up",  # the connection closes before any response
    "trickle",  # keep-alive comments for ever, and never any text
    "endless",  # text for ever
    "redirect",
    "html",
    "cut",  # half of the reply, then the connection drops
    "cut_in_event",  # half of the reply, then an end in the middle of an event
    "lingering",  # a good reply, but the stream is left open
    "unfinished",  # half of the reply, then a tidy end with no finish reason
    "stream_error",  # half of the reply, then an error inside the 200
    "garbled",  # half of the reply, then an event that is not JSON
    "azure_chunks",  # a good reply, among chunks with no choices or no delta
    "length",
    "content_filter",
    "empty",
}


def echo(messages):
    last = next((message["content"] for message in reversed(messages) if message["role"] == "user"), "")
    last = last if isinstance(last, str) else "".join(part["text"] for part in last)
    return f"You said: {last[:200]}"


@dataclass(frozen=True)
class ToolCall:
    """`reply` may return a list of texts and these. The arguments, JSON text or a dict, are sent in fragments."""

    name: str
    arguments: str | dict
    id: str = ""


@dataclass(frozen=True)
class Call:
    """How a request arrived. Header names are in lower case."""

    path: str
    headers: dict
    client_port: int


class RecordingProvider:
    """Use it as a context manager. `requests` holds the parsed bodies and `calls` their envelopes, in order."""

    def __init__(self, handler=None):
        self._handler = handler or OpenAIHandler
        self._running = threading.Event()
        self._connections = set()
        self.reset()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler, bind_and_activate=False)
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        self._server.provider = self
        self.base_url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def reset(self):
        self.requests = []
        self.calls = []
        self.reply = echo
        self.chunk_size = 8
        self.delay = 0.0
        # How a piece of text is put in `delta.content`, and how a good reply ends.
        self.content = lambda text: text
        self.finish_reason = "stop"
        # Tokens of the prompt and of the reply, or None for a server that does not count.
        self.usage = (11, 7)
        # Set once a reply is being held, and once a client has left in mid-reply.
        self.paused = threading.Event()
        self.disconnected = threading.Event()
        self._faults = deque()
        self.resume()

    def fail_next(self, kind):
        """Queue a fault for one request: an HTTP status, or a name from REFUSALS or ODD_STREAMS."""
        if not isinstance(kind, int) and kind not in self._handler.refusals and kind not in ODD_STREAMS:
            raise ValueError(f"No such fault: {kind}")
        self._faults.append(kind)

    def pause_after(self, n_chunks):
        """Hold every reply after that many chunks of text, until resume()."""
        self.paused.clear()
        self._running.clear()
        self._pause_after = n_chunks

    def resume(self):
        self._pause_after = None
        self._running.set()


class OpenAIHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    refusals = REFUSALS

    def log_message(self, *args):
        pass

    def handle(self):
        self.provider = self.server.provider
        self.provider._connections.add(self.connection)
        with suppress(OSError):
            super().handle()
        self.provider._connections.discard(self.connection)

    def do_POST(self):
        provider, disconnected = self.provider, self.provider.disconnected
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        fault = provider._faults.popleft() if provider._faults else None
        provider.calls.append(Call(self.path, headers, self.client_address[1]))
        provider.requests.append(body)
        self.wants_usage = body.get("stream_options", {}).get("include_usage")
        try:
            self._respond(self._messages(body), fault)
        except OSError:
            self.close_connection = True
            disconnected.set()

    def _messages(self, body):
        return body["messages"]

    def _respond(self, messages, fault):
        # Real servers quote the request in their errors, so this one does too.
        error = {"message": f"Could not handle: {messages[-1].get('content')}"}
        if isinstance(fault, int) or fault in self.refusals:
            status, body = self._refusal(fault, error)
            self._send(status, {"Content-Type": "application/json"}, json.dumps(body))
        elif fault == "redirect":
            self._send(307, {"Location": f"{self.provider.base_url}/moved/chat/completions"}, "")
        elif fault == "html":
            self._send(200, {"Content-Type": "text/html"}, "<!doctype html><title>Sign in</title>")
        elif fault == "hang_up":
            self.close_connection = True
        elif fault == "timeout":
            self.provider.paused.set()
            self._wait_until(lambda: False)
        else:
            self._stream(self.provider.reply(messages), fault, error)

    def _refusal(self, fault, error):
        status, fields = self.refusals.get(fault, (fault, {}))
        return status, {"error": error | fields}

    def _send(self, status, headers, text):
        self._start(status, headers | {"Content-Length": str(len(text.encode()))})
        self.wfile.write(text.encode())

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, reply, fault, error):
        parts = reply if isinstance(reply, list) else [reply]
        text = "".join(part for part in parts if isinstance(part, str))
        self.tool_calls = [part for part in parts if isinstance(part, ToolCall)]
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        if fault == "azure_chunks":
            self._event({"choices": [], "prompt_filter_results": []})
            self._event({"choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]})
        self._choice({"role": "assistant", "content": ""})
        while fault == "trickle":
            self._keep_alive()
            time.sleep(0.02)
        while fault == "endless":
            self._text(text)
        if fault in {"cut", "cut_in_event", "unfinished", "stream_error", "garbled"}:
            text = text[: len(text) // 2]
        self._text("" if fault == "empty" else text)
        for index, call in enumerate(self.tool_calls):
            arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
            size = self.provider.chunk_size
            fragments = [arguments[start : start + size] for start in range(0, len(arguments), size)]
            self._tool_call(index, call.id or f"call_{len(self.provider.requests)}_{index}", call.name, fragments)
        if fault == "cut":
            self.close_connection = True
            return
        self._finish(fault, error)
        self._wait_until(lambda: fault != "lingering")
        self._write("")

    def _tool_call(self, index, call_id, name, fragments):
        opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        self._choice({"tool_calls": [opening]})
        for fragment in fragments:
            self._choice({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]})

    def _keep_alive(self):
        self._write(": still here\n\n")

    def _finish(self, fault, error):
        if fault == "stream_error":
            self._event({"error": error})
        elif fault == "garbled":
            self._write(f"data: {error['message']}\n\n")
        elif fault == "cut_in_event":
            self._write('data: {"choices": [{"del')
        elif fault != "unfinished":
            reason = "tool_calls" if self.tool_calls else self.provider.finish_reason
            self._choice({}, fault if fault in {"length", "content_filter"} else reason)
            if self.wants_usage and (usage := self.provider.usage):
                counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
                self._event({"id": "1", "object": "chat.completion.chunk", "choices": [], "usage": counts})
            if fault == "azure_chunks":
                self._event({"choices": [{"index": 0, "finish_reason": None, "delta": None}]})
                self._event({"choices": [], "usage": {"total_tokens": 1}})
            self._write("data: [DONE]\n\n")

    def _text(self, text):
        provider, size = self.provider, self.provider.chunk_size
        for number, start in enumerate(range(0, len(text), size)):
            self._hold_if_asked(number)
            self._choice({"content": provider.content(text[start : start + size])})
            if provider.delay:
                time.sleep(provider.delay)
        self._hold_if_asked(-(-len(text) // size))

    def _hold_if_asked(self, chunks_sent):
        if chunks_sent == self.provider._pause_after:
            self.provider.paused.set()
            self._wait_until(self.provider._running.is_set)

    def _wait_until(self, done):
        while not done():
            # A client sends nothing in mid-reply, so a readable socket is a closed one.
            if select.select([self.connection], [], [], 0.01)[0]:
                raise ConnectionResetError

    def _choice(self, delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        self._event({"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "", "choices": [choice]})

    def _event(self, data):
        self._write(f"data: {json.dumps(data)}\n\n")

    def _write(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
