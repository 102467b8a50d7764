"""Celery's consumer, which connects again after Redis has failed."""

import logging

from celery.worker import consumer

logger = logging.getLogger(__name__)


class Consumer(consumer.Consumer):
    def on_connection_error_after_connected(self, exc: Exception) -> None:
        try:
            super().on_connection_error_after_connected(exc)
        except Exception as error:
            # Kombu fails as it puts reserved tasks back through the lost connection, and that would end the worker.
            logger.warning("Closing the lost connection to the broker failed: %s", type(error).__name__)
