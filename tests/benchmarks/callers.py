"""Programs that call the gateway, and resend their history, for the load benchmark."""

import json
import time
from itertools import islice

import httpx2

from tests.benchmarks.agents import messages
from tests.server import camp


def new_key(server):
    made = camp(server.data_dir, "create_api_key", "admin", "--name", "Bench", "--rate", "10000", **server.settings)
    assert made.returncode == 0, made.stderr
    return made.stdout.split()[-1]


def converse(base_url, key, turns, every):
    """Seconds to the first word of each reply of one conversation."""
    headers = {"Authorization": f"Bearer {key}"}
    with httpx2.Client(base_url=base_url, headers=headers, trust_env=False) as client:
        body = {"model": client.get("/models").json()["data"][0]["id"], "messages": [], "stream": True}
        for text in islice(messages(), turns):
            body["messages"].append({"role": "user", "content": text})
            began = time.perf_counter()
            with client.stream("POST", "/chat/completions", json=body) as response:
                arrivals = [(time.perf_counter(), word) for word in words_in(response.raise_for_status())]
            body["messages"].append({"role": "assistant", "content": "".join(word for _, word in arrivals)})
            yield arrivals[0][0] - began
            time.sleep(max(0, began + every - time.perf_counter()))


def words_in(response):
    chunks = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: {"))
    return filter(None, (chunk["choices"][0]["delta"].get("content") for chunk in chunks))
