"""Asking the model, and relaying its reply as it streams."""

import logging
import time
from contextlib import suppress
from uuid import UUID

from engine import ProtectedPrompt, ReplyReader
from sessions_app.core import pacing
from sessions_app.core.errors import Refused
from sessions_app.core.leases import LeaseLost
from sessions_app.knowledge.selectors import public_values
from sessions_app.models import Turn
from sessions_app.pipeline import changes, claims, ledger
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.live_reply import LiveReply
from sessions_app.pipeline.relay import Relay, shutting_down
from sessions_app.pipeline.restored import StandInsSent
from sessions_app.providers import Provider, ProviderError
from sessions_app.providers.selectors import provider_in

logger = logging.getLogger(__name__)
activity = logging.getLogger("sessions_app.activity")

# Seconds between updates of the page.
SHOW_EVERY = 0.25
# A reply that is being written is stored again once it has grown by this share, or has stood still.
STORE_GROWTH = 1 / 2


def answer_waiting_turns(session_id: UUID) -> None:
    with suppress(changes.SessionErased):
        while not shutting_down.is_set() and (claim := claims.next_waiting(session_id)):
            with suppress(LeaseLost):
                _answer(claim)
            if claim.was_last:
                return


def _answer(claim: Claim) -> None:
    try:
        _ask(claim)
    except (LeaseLost, changes.SessionErased):
        raise
    except ledger.StoppedBeforeSending:
        claims.finish(claim, Turn.Status.STOPPED)
    except ProviderError as error:
        claims.finish(claim, Turn.Status.FAILED, error=error.message)
    except Refused as refusal:
        claims.finish(claim, Turn.Status.FAILED, error=str(refusal))
    except Exception:
        logger.exception("Answering failed in session %s", claim.session_id)
        claims.finish(claim, Turn.Status.FAILED, error="Something went wrong inside CAMP. Retry, or tell an admin.")


def _ask(claim: Claim) -> None:
    began = time.monotonic()
    pacing.hurry()
    provider = provider_in(claim.turn().session)
    prompt, conversation = ledger.record_request(claim, provider)
    reader = conversation.reply_reader()
    sent = StandInsSent(conversation, prompt.messages)
    relay = _Showing(claim, reader, sent).run(provider, prompt)
    status, problem = relay.status, relay.error.message if relay.error else ""
    if status is Turn.Status.WAITING:
        claims.release(claim)
        return
    shown = reader.message
    reader.close()
    # The held-back tail of a reply that was cut short may be half of a blocked value, which nothing would recognise.
    reply = reader.message if status is Turn.Status.DONE else shown
    findings = reader.findings() and reader.findings(public_values(claim.session_id))
    facts = {"session": str(claim.session_id), "status": status, "seconds": round(time.monotonic() - began, 3)}
    activity.info("answered", extra={"facts": facts | {"findings": findings}})
    claims.finish(claim, status, reply, findings, problem, sent.restored_in(reply), relay.usage, failure=relay.failure)


class _Showing:
    """Feeds a reply to its reader and to the pages, and stores it now and then in case this worker is lost."""

    def __init__(self, claim: Claim, reader: ReplyReader, sent: StandInsSent) -> None:
        self._claim, self._reader, self._sent = claim, reader, sent
        self._live = LiveReply(claim, sent)
        self._stored_length = self._length_at_renewal = 0

    def run(self, provider: Provider, prompt: ProtectedPrompt) -> Relay:
        relay = Relay(self._claim, provider, prompt, self._on_renewal)
        try:
            for piece in relay:
                if piece and isinstance(piece, str) and self._reader.feed(piece):
                    self._live.add(self._reader.latest)
                    # Each piece is read at once only until a word is on show.
                    relay.gather_for = SHOW_EVERY
                else:
                    self._live.rest()
                if "resend" in relay.nudges:
                    relay.nudges.discard("resend")
                    self._live.resend()
        finally:
            relay.cancelled.set()
        return relay

    def _on_renewal(self) -> None:
        self._live.remind()
        length, stored = self._live.length, self._stored_length
        if length > stored * (1 + STORE_GROWTH) or stored < length == self._length_at_renewal:
            so_far, self._stored_length = self._reader.message, length
            claims.renew(self._claim, so_far, self._sent.restored_in(so_far))
        self._length_at_renewal = length
