from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from sessions_app.accounts.two_step.actions import remove
from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand


class Command(PreparingCommand):
    help = "Forget a user's authenticator app and recovery codes, and sign them out everywhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        self.prepare_database()
        account = self.user_named(user)
        try:
            remove(None, account)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        self.say(f"Two-step sign-in is reset for {account}. If their role requires it, they set it up as they sign in.")
