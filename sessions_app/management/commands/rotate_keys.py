from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection

from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand
from sessions_app.ops.backups import existing_database
from sessions_app.ops.rotation import rotate_keys


class Command(PreparingCommand):
    help = "Rewrap every key under a new master key. CAMP may be running. If it is stopped halfway, run it again."

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.CAMP_MASTER_KEY and not settings.CAMP_OTHER_MASTER_KEYS.strip():
            raise CommandError(
                "Put the new key in CAMP_MASTER_KEY and the old one in CAMP_OTHER_MASTER_KEYS, for every process, "
                "in the order that docs/operator.md gives."
            )
        try:
            if connection.vendor == "sqlite":
                existing_database()
            self.prepare_database(with_first_user=False)
            rotation = rotate_keys()
        except Refused as error:
            raise CommandError(error) from None
        except (DatabaseError, OSError) as error:
            raise CommandError(f"Stopped, with all readable. Run it again: {' '.join(str(error).split())}") from None
        self.say(f"Keys rewrapped: {rotation.rewrapped}")
        if rotation.retired_to:
            self.say("master.key holds a new key. Copy it to a safe place.")
            self.say(f"Earlier backups need the old key, which is now in {rotation.retired_to}")
        if rotation.unreadable:
            raise CommandError(
                f"Keys that no master key opens: {rotation.unreadable}. "
                "Add the key that wrapped them to CAMP_OTHER_MASTER_KEYS, and run this again."
            )
