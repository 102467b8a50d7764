from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from sessions_app.core import master_keys
from sessions_app.core.errors import Refused
from sessions_app.ops.backups import back_up


class Command(BaseCommand):
    help = "Copy the embedded mode's database to one file, without the master key. CAMP may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", type=Path, help="a new file, or a folder to put a dated file in")

    def handle(self, *args: Any, target: Path, **options: Any) -> None:
        try:
            self.stdout.write(f"Backed up to {back_up(target)}")
        except Refused as error:
            raise CommandError(error) from None
        self.stdout.write(
            f"It does not hold the master key, and needs it. Keep a copy of {master_keys.source()} apart."
        )
