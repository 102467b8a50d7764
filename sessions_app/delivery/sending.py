"""Each channel has threads of its own, so a slow receiver holds up no chat, no job and no other channel."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from django.db import connection

from sessions_app.core.repeating import repeating
from sessions_app.delivery import mail, outbox, webhook
from sessions_app.delivery.errors import TOO_SLOW, NotDelivered
from sessions_app.models import Delivery

logger = logging.getLogger(__name__)

Send = Callable[[Sequence[Delivery]], None]

POLL_SECONDS = 1.0
# Within the lease. A socket's timeout alone would let a server that drips its answer hold a sender for ever.
LONGEST_ROUND_SECONDS = 20.0
# With how many messages go at once. Mail servers allow a client few connections.
SENDERS: dict[Delivery.Channel, tuple[Send, int]] = {
    Delivery.Channel.WEBHOOK: (webhook.send, 32),
    Delivery.Channel.MAIL: (mail.send, 3),
}


@contextmanager
def sending_regularly() -> Iterator[None]:
    with ExitStack() as senders:
        for channel in SENDERS:
            senders.enter_context(repeating(f"{channel} sender", partial(send_due, channel), POLL_SECONDS))
        yield


def send_due(channel: Delivery.Channel) -> None:
    send, at_once = SENDERS[channel]
    while messages := outbox.claim_due(channel, at_once):
        # Chat needs the pool's connections.
        if not connection.in_atomic_block:
            connection.close()
        deadline = time.monotonic() + LONGEST_ROUND_SECONDS
        for attempt in [_Attempt(send, message) for message in messages]:
            outbox.record(attempt.message, error := attempt.error_by(deadline))
            if error:
                logger.warning("A %s delivery failed: %s", channel, error)


class _Attempt:
    """In a daemon thread, which touches no database: the process need not wait for it to stop."""

    def __init__(self, send: Send, message: list[Delivery]) -> None:
        self.message, self._error = message, TOO_SLOW
        self._thread = threading.Thread(target=self._run, args=[send], name="delivery", daemon=True)
        self._thread.start()

    def error_by(self, deadline: float) -> str:
        self._thread.join(max(0, deadline - time.monotonic()))
        return self._error

    def _run(self, send: Send) -> None:
        try:
            send(self.message)
        except NotDelivered as failure:
            self._error = str(failure)
        except Exception as error:
            logger.exception("Delivery %s could not be made", self.message[0].id)
            self._error = f"CAMP could not send it ({type(error).__name__}). See the worker's log."
        else:
            self._error = ""
