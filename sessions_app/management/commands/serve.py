import signal
import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from camp_site.workers import THREADS_BY_QUEUE, running_workers
from sessions_app.management.base import PreparingCommand
from sessions_app.models import Policy
from sessions_app.providers.selectors import config_of, default_config
from sessions_app.providers.trial_model import fetch_trial_model

# Several times the longest message, so that one which is merely too long is refused in words.
LARGEST_FRAME_BYTES = 4_000_000


class Command(PreparingCommand):
    help = "Run CAMP, setting it up first if the data folder is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", default=8000, type=int, help="port to listen on (default: %(default)s)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        default_config()
        with _listen(host, port) as listener:
            if settings.REDIS_URL:
                self.require_broker()
            self.prepare_database()
            config = uvicorn.Config(
                "camp_site.asgi:application",
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                ws_max_size=LARGEST_FRAME_BYTES,
                timeout_graceful_shutdown=3,
            )
            config.load()
            address = f"http://{_allow(host)}:{listener.getsockname()[1]}"
            settings.CAMP_ALERT_LINK_URL = settings.CAMP_ALERT_LINK_URL or address
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            # uvicorn stops on a signal, and then raises it again.
            with (
                running_workers({} if settings.REDIS_URL else THREADS_BY_QUEUE, beat=not settings.REDIS_URL),
                suppress(KeyboardInterrupt),
            ):
                self.say(f"CAMP is running at {address}/ (Ctrl-C stops it)")
                fetch_trial_model(config_of(Policy.objects.get(is_default=True).provider))
                uvicorn.Server(config).run([listener])
        self.say("CAMP has stopped.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise CommandError(f"Cannot listen on {host} port {port}: {cause}. Choose another with --port.") from None


def _allow(host: str) -> str:
    """Accept requests for the address being served, and return it as a browser would write it."""
    if host in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS += [] if settings.CAMP_ALLOWED_HOSTS else ["*"]
        return "localhost"
    name = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS += [name]
    return name
