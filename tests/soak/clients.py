"""An agent's page, which recovers as static/chat does, and a program that calls the gateway and tries again."""

import json
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

import httpx2
import requests
from websockets.exceptions import WebSocketException

from tests.chat_socket import open_socket
from tests.soak.script import FIRST_SEED, Conversation, Message

HEARTBEAT_SECONDS = RESEND_SECONDS = 10
SECONDS_A_CHARACTER, AFTER_PROGRESS_SECONDS = 0.0005, 30
# A caller's own timeout, which is shorter than the gateway's 120 s.
CALL_SECONDS = 30
PAUSE_SECONDS = 1


@dataclass(eq=False)
class Said:
    """One message, as its sender knows it."""

    conversation: Conversation
    message: Message
    deadline: float
    # What came before each further try.
    setbacks: list[str] = field(default_factory=list)
    # The id of the turn that answered it, and its reply.
    turn_id: str | None = None
    reply: str | None = None
    answered_at: float | None = None
    refusal: str | None = None

    @property
    def is_open(self):
        is_over = self.reply is not None or self.refusal or self.conversation.is_erased
        return not is_over and time.monotonic() < self.deadline

    def answered(self, turn_id, reply):
        self.turn_id, self.reply, self.answered_at = turn_id, reply, time.monotonic()


class Agent:
    def __init__(self, visitor):
        self._visitor, self._session_id, self._socket, self._revision = visitor, None, None, 0

    def close(self):
        if self._socket:
            self._socket.close()
        self._socket = None

    def say(self, said):
        self._id, self._is_confirmed, self._retried = str(uuid.uuid4()), False, None
        while said.is_open:
            try:
                self._connect()
                self._follow(said)
            except (WebSocketException, OSError, requests.RequestException):
                self.close()
                self._retried = None
                time.sleep(PAUSE_SECONDS)

    def _connect(self):
        if not self._session_id:
            response = self._visitor.post("/chat/new/")
            response.raise_for_status()
            self._session_id = response.json()["id"]
        if not self._socket:
            self._socket, self._beat_at = open_socket(self._visitor, f"/ws/chat/{self._session_id}/"), 0

    def _follow(self, said):
        message, self._send_at = said.message, 0
        files = [{"name": "notes.txt", "text": text} for text in message.files]
        while said.is_open:
            now = time.monotonic()
            if now >= self._beat_at:
                self._send(type="sync", after=self._revision, edits=True, progress=True)
                self._beat_at = now + HEARTBEAT_SECONDS
            if now >= self._send_at and not self._is_confirmed:
                self._send(type="send", id=self._id, text=message.text, files=files)
                self._send_at = now + RESEND_SECONDS + SECONDS_A_CHARACTER * sum(map(len, message.files))
            with suppress(TimeoutError):
                self._hear(said, json.loads(self._socket.recv(timeout=PAUSE_SECONDS)))

    def _hear(self, said, frame):
        if frame["type"] == "refused" and frame["id"] == self._id and not self._is_confirmed:
            if "could not screen" in frame["message"]:
                # The page gives the text back, and the agent sends it as a new message.
                said.setbacks.append("chat: told to send again")
                self._id, self._send_at = str(uuid.uuid4()), time.monotonic() + PAUSE_SECONDS
            else:
                said.refusal = frame["message"]
        if frame["type"] == "progress" and frame["id"] == self._id:
            self._send_at = time.monotonic() + AFTER_PROGRESS_SECONDS
        if frame["type"] == "state":
            self._revision = frame["revision"]
        for turn in frame.get("turns", []):
            if turn["id"] == self._id:
                self._is_confirmed = True
                if turn["status"] == "done":
                    said.answered(turn["id"], turn["reply_text"])
                elif turn["status"] == "failed" and turn["revision"] != self._retried:
                    said.setbacks.append(f"chat: Retry after “{turn['error'].split('.')[0]}”")
                    self._send(type="retry", turn=turn["index"])
                    self._retried = turn["revision"]

    def _send(self, **frame):
        self._socket.send(json.dumps(frame))


class Caller:
    def __init__(self, url, key, conversation):
        headers = {"Authorization": f"Bearer {key}"}
        headers |= {"X-CAMP-Conversation": f"soak-{conversation.number}"} if conversation.is_named else {}
        self._client = httpx2.Client(base_url=f"{url}/v1", headers=headers, trust_env=False)
        self._history, self._is_streamed = [], conversation.is_streamed

    def close(self):
        self._client.close()

    def say(self, said):
        new = [{"role": "user", "content": text} for text in (*said.message.padding, said.message.text)]
        timeout = CALL_SECONDS + SECONDS_A_CHARACTER * sum(len(message["content"]) for message in new)
        body = {"model": "Support", "messages": self._history + new, "stream": self._is_streamed}
        while said.is_open:
            try:
                # The seed reaches the provider, and tells one try from another.
                setback = self._call(said, body | {"seed": FIRST_SEED + len(said.setbacks)}, timeout)
            except httpx2.TransportError as error:
                setback = "no answer in time" if isinstance(error, httpx2.TimeoutException) else "no connection"
            if setback:
                said.setbacks.append(f"gateway: {setback}")
                time.sleep(PAUSE_SECONDS)
        if said.reply:
            self._history += [*new, {"role": "assistant", "content": said.reply}]

    def _call(self, said, body, timeout):
        """What went wrong, if another try may help."""
        with self._client.stream("POST", "/chat/completions", json=body, timeout=timeout) as response:
            if response.is_error:
                error = json.loads(response.read())["error"]
                if response.is_server_error and response.headers.get("x-should-retry") != "false":
                    return f"{response.status_code} {error['code'] or error['type']}"
                said.refusal = error["message"]
            elif self._is_streamed:
                return self._read_stream(said, response)
            else:
                whole = json.loads(response.read())
                said.answered(turn_id(whole), whole["choices"][0]["message"]["content"])
        return None

    def _read_stream(self, said, response):
        chunks = []
        for line in response.iter_lines():
            if line == "data: [DONE]":
                text = "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)
                return said.answered(turn_id(chunks[0]), text)
            if line.startswith("data: "):
                chunks.append(json.loads(line.removeprefix("data: ")))
                if error := chunks[-1].get("error"):
                    return f"{error['code'] or error['type']} in the stream"
        return "a stream with no end"


def turn_id(completion):
    return str(uuid.UUID(completion["id"].removeprefix("chatcmpl-")))
