"""What is done to the installation while it works: kills, erasures, backups and a change of the master key."""

import random
import re
import signal
import time
from collections import Counter
from functools import partial

from tests.server import eventually
from tests.services import MASTER_KEY
from tests.soak.installation import OWN_PROCESSES, PROCESSES

TURNS_A_ROUND = 500
# The longest outlasts the wait for a database connection.
SECONDS_DOWN = [0, 0, 1, 2, 12]
NEW_KEY = "another master key for tests alone"
KINDS = ["kills", "erasures", "backups", "rotation"]


class Upsets:
    def __init__(self, site, provider, traffic):
        self._site, self._provider, self._traffic = site, provider, traffic
        self.done, self.problems = Counter(), []
        # Erased sessions as they stood just before, and each backup with the master keys of its time.
        self.before_erasure, self.backups = [], []
        # From when until when a reply's worker, or its lease, could have been lost.
        self.outages = []

    def run(self, options):
        rng = random.Random(f"upsets {options.seed}")
        self._stale_dump = "backups" in options.plant and self._site.dump()
        rounds = range(max(1, options.turns // TURNS_A_ROUND))
        kills = [(name, rng.random(), rng.choice(SECONDS_DOWN)) for _ in rounds for name in PROCESSES]
        by_kind = {
            "kills": [(f"kill {name}", partial(self._kill, name, *times)) for name, *times in kills],
            "erasures": [("erasure", self._erase)] * 2 * len(rounds),
            "backups": [("backup", self._back_up)] * len(rounds),
            "rotation": [("rotation", self._rotate)],
        }
        plan = [upset for kind in KINDS if kind in options.upsets for upset in by_kind[kind]]
        rng.shuffle(plan)
        began = time.monotonic()
        for number, (name, upset) in enumerate(plan):
            self._traffic.run_to(int((number + rng.uniform(0.1, 0.9)) * options.turns / (len(plan) + 1)))
            self._traffic.full_speed_until = (number + 1) * options.turns // (len(plan) + 1)
            print(f"{time.monotonic() - began:4.0f} s, turn {self._traffic.turns}: {name}")
            upset()
            self.done[name] += 1

    def _kill(self, name, delay, seconds_down):
        eventually(lambda: self._provider.streaming, timeout=180)
        time.sleep(delay)
        self._restart(name, signal.SIGKILL, seconds_down)

    def _restart(self, name, how, seconds_down=0):
        began = time.monotonic()
        self._site.stop(name, how)
        time.sleep(seconds_down)
        self._site.start(name)
        if name.startswith(("answer", "PostgreSQL")):
            self.outages.append((began, time.monotonic()))

    def _erase(self):
        def is_plain(tag):
            # An earlier try of this message could still be on its way, and would start a session anew.
            conversation = self._traffic.said[tag].conversation
            earlier = [self._traffic.said.get(message.tag) for message in conversation.messages]
            return not conversation.messages[0].limit and not any(said and said.setbacks for said in earlier)

        with self._provider.holding_a_reply(is_plain) as tag:
            conversation = self._traffic.said[tag].conversation
            sessions = self._site.records(conversation.customer.last)
            self.before_erasure += sessions
            if not any(turn["status"] == "answering" for session in sessions for turn in session["turns"]):
                self.problems.append(f"The erasure of conversation {conversation.number} met no reply under way")
            self._camp("erase", conversation.customer.email, "--yes", "--reason", "The customer asked")
            conversation.is_erased = True

    def _back_up(self):
        file = self._site.folder / f"backup-{len(self.backups)}.dump"
        answered = {said.turn_id for said in list(self._traffic.said.values()) if said.turn_id}
        with self._provider.holding_a_reply():
            file.write_bytes(self._stale_dump or self._site.dump())
        self.backups.append((file, self._site.web.settings["CAMP_MASTER_KEY"], answered))

    def _rotate(self):
        """The four steps of docs/operator.md."""
        self._restart_with(MASTER_KEY, NEW_KEY)
        self._restart_with(NEW_KEY, MASTER_KEY)
        with self._provider.holding_a_reply():
            if not any(re.search("rewrapped: 0$", self._camp("rotate_keys"), re.MULTILINE) for _ in range(3)):
                self.problems.append("rotate_keys still had keys to rewrap in its third run")
        self._restart_with(NEW_KEY, "")

    def _restart_with(self, key, other):
        self._site.configure(CAMP_MASTER_KEY=key, CAMP_OTHER_MASTER_KEYS=other)
        for name in OWN_PROCESSES:
            self._restart(name, signal.SIGTERM)

    def _camp(self, *arguments):
        done = self._site.camp(*arguments)
        if done.returncode:
            self.problems.append(f"camp {arguments[0]} failed: {done.stderr.strip()[-300:]}")
        return done.stdout
