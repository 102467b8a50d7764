from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from sessions_app.core.errors import Refused
from sessions_app.ops.backups import restore


class Command(BaseCommand):
    help = "Replace the embedded mode's database with a backup. Stop CAMP first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("backup", type=Path, help="a file written by camp backup")

    def handle(self, *args: Any, backup: Path, **options: Any) -> None:
        try:
            kept = restore(backup)
        except Refused as error:
            raise CommandError(error) from None
        self.stdout.write(f"Restored {backup}")
        if kept:
            self.stdout.write(f"The database it replaced is in {kept}")
