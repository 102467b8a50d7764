"""A model hub on loopback that serves a tiny model of SmolLM2's shape."""

import hashlib
import json
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ml_dtypes
import numpy as np
from safetensors.numpy import save
from tokenizers import Tokenizer, models

WIDTH, VOCABULARY = 32, 16


@cache
def tiny_model():
    layer = [f"self_attn.{part}_proj" for part in "qkvo"] + [f"mlp.{part}_proj" for part in ("gate", "up", "down")]
    shapes = {f"layers.0.{name}": (WIDTH, WIDTH) for name in layer}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    # The padding makes the download long enough to have a middle.
    shapes |= {"embed_tokens": (VOCABULARY, WIDTH), "padding": (12_000_000,)}
    config = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": VOCABULARY}
    config |= {"rope_theta": 10000, "rms_norm_eps": 1e-5, "bos_token_id": 1, "eos_token_id": 2}
    weights = {f"model.{name}.weight": np.ones(shape, ml_dtypes.bfloat16) for name, shape in shapes.items()}
    tokenizer = Tokenizer(models.WordLevel({str(number): number for number in range(VOCABULARY)}, "0"))
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": save(weights),
    }


@cache
def checksum(body):
    return hashlib.sha256(body).hexdigest()


class Hub(ThreadingHTTPServer):
    """Clear `flowing` to hold the weights half way; `halfway` and `disconnected` then say what the client did."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = dict(tiny_model())
        self.requests = []
        self.flowing, self.halfway, self.disconnected = threading.Event(), threading.Event(), threading.Event()
        self.flowing.set()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append((self.command, name, self.headers))
        body = self.server.files.get(name, b"")
        self.send_response(200 if body else 403)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", checksum(body))
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body[: len(body) // 2])
        if self.path.endswith(".safetensors"):
            self.server.halfway.set()
            self.connection.settimeout(0.02)
            while not self.server.flowing.is_set():
                with suppress(TimeoutError):
                    if not self._still_connected():
                        self.server.disconnected.set()
                        return
            self.connection.settimeout(None)
        self.wfile.write(body[len(body) // 2 :])

    def _still_connected(self):
        try:
            return bool(self.connection.recv(1))
        except ConnectionResetError:
            return False
