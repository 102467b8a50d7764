from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from sessions_app.core.errors import Refused
from sessions_app.gateway.keys import USUAL_RATE, create_key
from sessions_app.management.base import PreparingCommand


class Command(PreparingCommand):
    help = "Make a key with which a program uses the gateway as this user. The key is the last word printed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", required=True, help="what will use it, such as 'Open WebUI'")
        parser.add_argument("--rate", type=int, default=USUAL_RATE, help="requests a minute (default: %(default)s)")

    def handle(self, *args: Any, user: str, name: str, rate: int, **options: Any) -> None:
        self.prepare_database()
        owner = self.user_named(user)
        try:
            key, secret = create_key(None, owner, name, rate)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        self.say(f"Made the key “{key.name}” for {owner}. It is shown only once:\n{secret}")
