from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from sessions_app.core.errors import Refused
from sessions_app.core.names import namesake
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
        usernames = list(User.objects.values_list("username", flat=True))
        username = user if user in usernames else namesake(user, usernames)
        if username is None:
            raise CommandError("There is no user of that name. Add one under Admin, Users.")
        try:
            key, secret = create_key(None, User.objects.get(username=username), name, rate)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        self.say(f"Made the key “{key.name}” for {username}. It is shown only once:\n{secret}")
