"""The conversations of one chain or agent, each with a vault of its own."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Any

from engine.integrations.guard import Guard
from engine.masker import CAMPMasker


class Conversations:
    """Dropping an idle one is safe: if it returns, its history is screened again."""

    def __init__(self, threshold: float, alpha: float, *, max_conversations: int = 1000, **options: Any) -> None:
        if max_conversations < 1:
            raise ValueError("max_conversations must be 1 or more.")
        self.latest = Guard(CAMPMasker(threshold, alpha, **options))
        self._policy = self.latest.masker.conversation.policy
        self._limit = max_conversations
        self._guards: OrderedDict[Hashable, Guard] = OrderedDict()
        # For calls that name no conversation.
        self._unnamed = self.latest
        self._lock = Lock()

    def guard(self, key: Hashable | None, within: Guard | None = None) -> Guard:
        """A run that starts `within` a conversation is part of it, or it would send what that one hides."""
        with self._lock:
            if within and within.masker.conversation.policy == self._policy:
                self.latest = within
                return within
            if key is None:
                self.latest = self._unnamed
                return self.latest
            if key not in self._guards:
                self._guards[key] = Guard(CAMPMasker(policy=self._policy))
            self._guards.move_to_end(key)
            self.latest = self._guards[key]
            if len(self._guards) > self._limit:
                self._guards.popitem(last=False)
            return self.latest

    def forget(self, key: Hashable | None) -> None:
        with self._lock:
            forgotten = self._guards.pop(key, None)
            if key is None:
                forgotten, self._unnamed = self._unnamed, Guard(CAMPMasker(policy=self._policy))
            if forgotten is self.latest:
                self.latest = self._unnamed
