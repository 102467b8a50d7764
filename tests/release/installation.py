"""What making the fixtures and upgrading them share: an installation, used only from outside."""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.chat_socket import ChatSocket
from tests.server import Server, camp, eventually

FIXTURES = Path(__file__).with_name("v1")
MADE_AT = datetime(2026, 1, 15, 9, tzinfo=UTC)
CONNECTION_KEY = "an-invented-api-key"


class Installation:
    """Its clock starts at `now`, so that retention, expiry and the dashboard's periods never depend on today."""

    def __init__(self, manage_py, data_dir, now, **settings):
        shift = str(now.timestamp() - time.time())
        self.command = [sys.executable, str(Path(__file__).with_name("at_another_time.py")), shift, str(manage_py)]
        self.data_dir, self.settings = data_dir, settings

    def run(self, *arguments):
        # Celery puts the current folder first on the path, so in the checkout a release would import today's code.
        result = camp(self.data_dir, *arguments, command=self.command, cwd=self.data_dir.parent, **self.settings)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def serve(self):
        return Server(self.data_dir, self.command, **self.settings)


def text_of(message):
    return "".join(part["text"] for part in message["parts"])


def transcript(owner, session_id):
    """Each turn as its owner sees it, with the requests that the ledger holds for it."""
    with ChatSocket(owner, session_id) as page:
        turns = sorted(page.turns.values(), key=lambda turn: turn["index"])
    return [
        {name: turn[name] for name in ("id", "status", "decision", "score", "reply_text")}
        | {"text": text_of(turn), "sent": _requests(owner, session_id, turn["index"])}
        for turn in turns
    ]


def job_result(user, started):
    assert started.status_code == 200, started.text
    url = started.json()["url"]
    eventually(lambda: user.get(url).json()["status"] in ("done", "failed"))
    job = user.get(url).json()
    assert job["status"] == "done", job["error"]
    return job["result"]


def _requests(owner, session_id, index):
    requests = owner.get(f"/chat/{session_id}/turns/{index}/sent/").json()["requests"]
    return [[text_of(message) for message in request["messages"]] for request in requests]
