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


def converse(server, key, turns, every):
    """Seconds to the first word of each reply of one conversation."""
    with httpx2.Client(
        base_url=f"{server.url}/v1", headers={"Authorization": f"Bearer {key}"}, trust_env=False
    ) as client:
        body = {"model": client.get("/models").json()["data"][0]["id"], "messages": [], "stream": True}
        for text in islice(messages(), turns):
            body["messages"].append({"role": "user", "content": text})
            began, arrivals = time.perf_counter(), []
            with client.stream("POST", "/chat/completions", json=body) as response:
                for line in response.raise_for_status().iter_lines():
                    if line.startswith("data: {") and (
                        word := json.loads(line[6:])["choices"][0]["delta"].get("content")
                    ):
                        arrivals.append((time.perf_counter(), word))
            body["messages"].append({"role": "assistant", "content": "".join(word for _, word in arrivals)})
            yield arrivals[0][0] - began
            time.sleep(max(0, began + every - time.perf_counter()))
