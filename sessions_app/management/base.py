from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError

from sessions_app.actions.setup import create_first_user, set_up


class PreparingCommand(BaseCommand):
    """A command that may be the first to use a data folder."""

    def prepare_database(self) -> None:
        try:
            call_command("migrate", verbosity=0, interactive=False)
            set_up()
            password = create_first_user()
        except DatabaseError as error:
            raise CommandError(f"Cannot use the database: {' '.join(str(error).split())}") from None
        self.say(f"Data folder: {settings.CAMP_DATA_DIR}")
        if password:
            self.say(f"Sign in as admin. This is shown only once.\n  Username: admin\n  Password: {password}")

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
