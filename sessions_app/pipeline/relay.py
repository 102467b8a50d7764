"""One request's reply as it arrives, for the chat and the gateway alike: its lease, its Stop and its usage."""

import logging
import threading
import time
from collections.abc import Callable, Iterator

from django.conf import settings

from engine import ProtectedPrompt
from sessions_app.core.database import return_connection
from sessions_app.core.leases import TURNS
from sessions_app.models import Turn
from sessions_app.models.ledger import Usage
from sessions_app.pipeline import ledger, nudges
from sessions_app.pipeline.claims import Claim
from sessions_app.providers import Ending, Provider, ProviderError, ToolCallPiece

logger = logging.getLogger(__name__)

RENEWALS_PER_LEASE = 4
# The longest that a Stop waits, in seconds, if its nudge is lost.
LOOK_EVERY = 4.0

shutting_down = threading.Event()


class Relay:
    """Iterate over it once, to make the request. It yields the model's own text and tool calls, not yet restored,
    and "" while the model is silent. A provider's failure ends it too. `status`, `error` and `ending` then say how.
    """

    def __init__(
        self, claim: Claim, provider: Provider, prompt: ProtectedPrompt, on_renewal: Callable[[], None] = lambda: None
    ) -> None:
        self._claim, self._provider, self._prompt, self._on_renewal = claim, provider, prompt, on_renewal
        # Any thread may set it, to end the request as a Stop does.
        self.cancelled = threading.Event()
        # Seconds for which text is gathered into one piece, since each reading and showing has a cost.
        self.gather_for = 0.0
        self.nudges: set[nudges.Nudge] = set()
        # WAITING means that this worker is shutting down, and that the turn is for another.
        self.status = Turn.Status.STOPPED
        self.error: ProviderError | None = None
        self.ending: Ending | None = None
        self._first_word_ms: int | None = None

    @property
    def usage(self) -> Usage:
        ending = self.ending or Ending()
        return Usage(ending.prompt_tokens, ending.completion_tokens, self._first_word_ms)

    @property
    def failure(self) -> str:
        return self.error.code if self.error else ""

    def __iter__(self) -> Iterator[str | ToolCallPiece]:
        try:
            with nudges.inbox(self._claim.session_id) as self.nudges:
                yield from self._pieces()
        except ProviderError as error:
            logger.warning("The provider failed in session %s: %s", self._claim.session_id, error.code)
            self.status, self.error = Turn.Status.FAILED, error
            if error.nothing_sent:
                ledger.record_nothing_sent(self._claim)
        finally:
            self.cancelled.set()

    def _pieces(self) -> Iterator[str | ToolCallPiece]:
        began = time.monotonic()
        renew_every = min(settings.CAMP_LEASE_SECONDS / RENEWALS_PER_LEASE, LOOK_EVERY)
        next_renewal = began + renew_every
        return_connection()
        for piece in self._provider.stream(self._prompt, self.cancelled, in_full=True, pause=lambda: self.gather_for):
            now = time.monotonic()
            if isinstance(piece, Ending):
                self.ending = piece
                continue
            if piece and self._first_word_ms is None:
                self._first_word_ms = round(1000 * (now - began))
            yield piece
            if "look" in self.nudges:
                self.nudges.discard("look")
                if not self._look():
                    return
            if now >= next_renewal:
                if not self._renew():
                    return
                next_renewal = now + renew_every
            if shutting_down.is_set():
                self.status = Turn.Status.WAITING
                return
        if self.ending:
            self.status = Turn.Status.DONE

    def _look(self) -> bool:
        """Whether to go on."""
        is_wanted = self._claim.held().filter(stop_requested=False).exists()
        return_connection()
        return is_wanted

    def _renew(self) -> bool:
        if is_wanted := bool(self._claim.held().filter(stop_requested=False).update(lease_until=TURNS.ends())):
            self._on_renewal()
        return_connection()
        return is_wanted
