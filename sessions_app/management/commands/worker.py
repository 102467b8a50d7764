import signal
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from camp_site.workers import THREADS_BY_QUEUE, running_workers
from sessions_app.management.base import PreparingCommand
from sessions_app.providers.selectors import default_config


class Command(PreparingCommand):
    help = "Run workers. It needs REDIS_URL: without that, `camp serve` runs its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", "-Q", nargs="+", action="extend", choices=THREADS_BY_QUEUE, help="default: all three"
        )
        parser.add_argument("--concurrency", type=int, help="threads for each queue")
        parser.add_argument("--beat", action="store_true", help="also run the scheduler, of which there must be one")

    def handle(self, *args: Any, queue: list[str] | None, concurrency: int | None, beat: bool, **options: Any) -> None:
        if concurrency is not None and concurrency < 1:
            raise CommandError("--concurrency must be 1 or more.")
        threads = {name: concurrency or THREADS_BY_QUEUE[name] for name in queue or THREADS_BY_QUEUE}
        self.run("worker", threads, beat=beat)

    def run(self, name: str, threads_by_queue: dict[str, int], *, beat: bool) -> None:
        if not settings.REDIS_URL:
            raise CommandError(f"camp {name} needs REDIS_URL. Without it, camp serve does this work itself.")
        default_config()
        self.require_broker()
        self.prepare_database(with_first_user=False)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with running_workers(threads_by_queue, beat=beat) as threads, suppress(KeyboardInterrupt):
            self.say(f"CAMP {name} is ready: {', '.join([*threads_by_queue, *['scheduler'] * beat])}")
            while all(thread.is_alive() for thread in threads):
                time.sleep(1)
            raise CommandError(f"Part of this {name} has stopped. Start it again.")
