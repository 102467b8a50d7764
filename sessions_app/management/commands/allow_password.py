from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from sessions_app.accounts.actions import allow_password
from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand

LONGEST_MINUTES = 24 * 60


class Command(PreparingCommand):
    help = "Let one local account sign in by password for a while, although that is switched off, and unlock it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--minutes", type=int, default=60, help="for how long (default: %(default)s)")
        parser.add_argument("--make-admin", action="store_true", help="also activate it, and give it the Admin role")

    def handle(self, *args: Any, user: str, minutes: int, make_admin: bool, **options: Any) -> None:
        if not 1 <= minutes <= LONGEST_MINUTES:
            raise CommandError(f"--minutes must be from 1 to {LONGEST_MINUTES}.")
        self.prepare_database()
        account = self.user_named(user)
        try:
            allow_password(account, minutes, make_admin=make_admin)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        self.say(f"{account} can sign in by password at /login/ for {minutes} minutes. No restart is needed.")
        self.say(f"If the password is lost, run: camp changepassword {account}")
