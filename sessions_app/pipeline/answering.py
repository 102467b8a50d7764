"""Asking the model, and relaying its reply as it streams."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.db import connection

from engine import ReplyReader
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.leases import LeaseLost
from sessions_app.knowledge.selectors import public_values
from sessions_app.models import Key, Turn
from sessions_app.pipeline import changes, claims, ledger
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.restored import StandInsSent, reply_html
from sessions_app.providers import ProviderError
from sessions_app.providers.selectors import provider_of

logger = logging.getLogger(__name__)
activity = logging.getLogger("sessions_app.activity")

# Seconds between updates of the page, and between looks for a Stop.
SHOW_EVERY = 0.12
LISTEN_EVERY = 0.5
RENEWALS_PER_LEASE = 4

shutting_down = threading.Event()


def answer_waiting_turns(session_id: UUID) -> None:
    with suppress(changes.SessionErased):
        while not shutting_down.is_set() and (claim := claims.claim_next(session_id)):
            with suppress(LeaseLost):
                _answer(claim)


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
    provider = provider_of(claim.session_id)
    prompt, conversation = ledger.record_request(claim, provider)
    reader = conversation.reply_reader()
    sent = StandInsSent(conversation, prompt.messages)
    cancelled = threading.Event()
    problem = ""
    try:
        status = _relay(claim, _gathered(provider.stream(prompt, cancelled), reader), reader, sent)
    except ProviderError as error:
        logger.warning("The provider failed in session %s: %s", claim.session_id, error.code)
        status, problem = Turn.Status.FAILED, error.message
        if error.nothing_sent:
            ledger.record_nothing_sent(claim)
    finally:
        cancelled.set()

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
    claims.finish(claim, status, reply, findings, problem, sent.restored_in(reply))


def _relay(claim: Claim, chunks: Iterator[str], reader: ReplyReader, sent: StandInsSent) -> Turn.Status:
    """Feed the reply to the reader and the page, and say how it ended."""
    cipher = Key.cipher(Key.Purpose.TRANSIT)
    told, renew_every = 0, settings.CAMP_LEASE_SECONDS / RENEWALS_PER_LEASE
    next_listen, next_renewal = time.monotonic() + LISTEN_EVERY, time.monotonic() + renew_every
    for chunk in chunks:
        _return_connection()
        has_news = bool(chunk and reader.feed(chunk))
        now = time.monotonic()
        if now >= next_renewal:
            claims.renew(claim, reader.message, sent.restored_in(reader.message))
            # Shown again for a page that has just opened.
            next_renewal, has_news = now + renew_every, bool(reader.message.text)
        if has_news:
            so_far = reader.message
            sealed = cipher.seal(reply_html(so_far, sent.restored_in(so_far)), str(claim.session_id))
            event = {"type": "reply.grew", "turn": claim.index, "attempt": claim.attempt, "sealed_html": sealed}
            events.publish(events.session_group(claim.session_id), event)
        if now >= next_listen:
            revision = claim.held().filter(stop_requested=False).values_list("revision", flat=True).first()
            if revision is None:
                return Turn.Status.STOPPED
            if revision != told:
                changes.tell_pages(claim.session_id, told := revision)
            if shutting_down.is_set():
                return Turn.Status.WAITING
            next_listen = now + LISTEN_EVERY
    return Turn.Status.DONE


def _gathered(chunks: Iterator[str], reader: ReplyReader) -> Iterator[str]:
    """Each chunk at once until a word is on show, and then in batches, since each reading and showing has a cost."""
    waiting, due, has_begun = "", 0.0, False
    try:
        for chunk in chunks:
            waiting += chunk
            if time.monotonic() >= due:
                yield waiting
                has_begun = has_begun or bool(reader.message.text)
                waiting, due = "", time.monotonic() + SHOW_EVERY * has_begun
    except ProviderError:
        yield waiting
        raise
    yield waiting


def _return_connection() -> None:
    """Replies far outnumber the pool's connections, so one must not be held while the provider is awaited."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
