"""The chat page's side of the socket, without a browser."""

import json
import uuid

from websockets.sync.client import connect

FINISHED = ("done", "stopped", "failed", "refused")


def open_socket(visitor, path, origin=None):
    headers = {"Cookie": f"sessionid={visitor.cookies.get('sessionid')}"}
    url = visitor.url.replace("http", "ws", 1) + path
    return connect(
        url, origin=origin or visitor.url, additional_headers=headers, proxy=None, max_size=None, legacy=True
    )


class ChatSocket:
    def __init__(self, visitor, session_id=None):
        self.session_id = session_id or visitor.post("/chat/new/").json()["id"]
        self.socket = open_socket(visitor, f"/ws/chat/{self.session_id}/")
        self.turns = {}
        self.sync()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    def send(self, **frame):
        self.socket.send(json.dumps(frame))

    def receive(self, kind):
        while True:
            frame = json.loads(self.socket.recv(timeout=45))
            self.turns |= {turn["id"]: turn for turn in frame.get("turns", [])}
            if frame["type"] == kind:
                return frame

    def sync(self):
        self.send(type="sync", after=0)
        return self.receive("state")

    def submit(self, text, client_id=None):
        client_id = client_id or str(uuid.uuid4())
        self.send(type="send", id=client_id, text=text)
        return client_id

    def finished(self, client_id):
        while self.turns.get(client_id, {}).get("status") not in FINISHED:
            self.receive("state")
        return self.turns[client_id]

    def say(self, text):
        return self.finished(self.submit(text))
