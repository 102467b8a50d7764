"""Agents and callers at work, each taking the script's next conversation when it has finished one."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.benchmarks.callers import new_key
from tests.server import Visitor
from tests.soak.clients import Agent, Caller, Said
from tests.soak.script import conversations

# Seconds between turns while they are ahead of the upsets.
TRICKLE_SECONDS = 1


class Traffic:
    """It runs until the block ends and enough turns were begun, and then waits for the replies."""

    def __init__(self, web, options):
        self._url, self._options, self._key = web.url, options, new_key(web)
        self._visitors = [Visitor(web.url, web.add_user("Support")) for _ in range(options.clients)]
        self._script, self._lock = conversations(options.seed, options.turns), threading.Lock()
        self._is_wanted, self._is_abandoned = True, False
        # Each message by its tag, and how many of them were within the limits.
        self.said, self.turns = {}, 0
        self.full_speed_until = 0

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self._visitors))
        self._clients = [self._pool.submit(self._work, visitor) for visitor in self._visitors]
        return self

    def __exit__(self, error, *details):
        self._is_wanted, self._is_abandoned, self.full_speed_until = False, bool(error), float("inf")
        if error:
            with self._lock:
                for said in self.said.values():
                    said.deadline = 0
        self._pool.shutdown()
        for client in self._clients:
            client.result()

    def run_to(self, turns):
        self.full_speed_until = turns
        while self.turns < turns:
            for client in self._clients:
                if client.done():
                    client.result()
                    raise RuntimeError("The script has run out of customers. Ask for fewer turns.")
            time.sleep(0.05)

    def _work(self, visitor):
        while True:
            with self._lock:
                conversation = next(self._script, None)
            if not conversation:
                return
            client = Agent(visitor) if conversation.is_chat else Caller(self._url, self._key, conversation)
            with closing(client):
                for message in conversation.messages:
                    if not (said := self._begin(conversation, message)):
                        return
                    client.say(said)
                    if said.reply is None and not message.is_over:
                        break

    def _begin(self, conversation, message):
        with self._lock:
            if self.turns >= self.full_speed_until:
                time.sleep(TRICKLE_SECONDS)
            if self._is_abandoned or (not self._is_wanted and self.turns >= self._options.turns):
                return None
            self.turns += not message.is_over
            self.said[message.tag] = Said(conversation, message, time.monotonic() + self._options.patience)
            return self.said[message.tag]
