from argparse import ArgumentParser
from typing import Any

from sessions_app.management.commands import worker


class Command(worker.Command):
    help = "Run the scheduler alone. There must be one, here or as `camp worker --beat`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        """It has none of a worker's options."""

    def handle(self, *args: Any, **options: Any) -> None:
        self.run("beat", {}, beat=True)
