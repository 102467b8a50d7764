from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection

from sessions_app.audit import actions
from sessions_app.audit.chain import LARGEST_CHECKPOINT, Checkpoint
from sessions_app.core.errors import Refused
from sessions_app.ops.backups import existing_database


class Command(BaseCommand):
    help = "Check the audit trail, and name the first altered, missing or reordered row. CAMP may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--checkpoint", type=Path, metavar="FILE", help="Also check that nothing was cut off since")
        parser.add_argument("--save-checkpoint", type=Path, metavar="FILE", help="Save one, if the trail is intact")

    def handle(self, *args: Any, checkpoint: Path | None, save_checkpoint: Path | None, **options: Any) -> None:
        try:
            if connection.vendor == "sqlite" and not connection.is_in_memory_db():  # type: ignore[attr-defined]
                existing_database()
            if save_checkpoint and save_checkpoint != checkpoint and save_checkpoint.exists():
                raise Refused(f"{save_checkpoint} exists. To renew a checkpoint, give it as --checkpoint too.")
            found = actions.verify(None, _read(checkpoint) if checkpoint else None)
            if not found.is_intact:
                raise CommandError(found.in_words)
            self.stdout.write(found.in_words)
            if save_checkpoint:
                save_checkpoint.write_text(found.checkpoint().to_json())
                self.stdout.write(f"Saved {save_checkpoint}. Keep it where the database's administrators cannot write.")
        except (Refused, OSError, DatabaseError) as error:
            raise CommandError(" ".join(str(error).split()), returncode=2) from None


def _read(path: Path) -> Checkpoint:
    with path.open("rb") as file:
        return Checkpoint.from_json(file.read(LARGEST_CHECKPOINT + 1))
