import shlex
from argparse import ArgumentParser
from datetime import datetime
from typing import Any

import time_machine
from celery import current_app
from django.conf import settings
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone
from tqdm import tqdm

from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand
from sessions_app.models import ChatSession, Delivery
from sessions_app.ops.demo.history import LENGTH, play_sessions
from sessions_app.ops.demo.policies import preset_policies
from sessions_app.ops.demo.staff import Account, create_staff

MOST_SESSIONS = 10_000
ELSEWHERE = "Set CAMP_DATA_DIR to a new folder."


class Command(PreparingCommand):
    help = "Fill an empty data folder with users and four weeks of invented sessions. It contacts no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--sessions", default=120, type=int, help="how many to invent (default: %(default)s)")

    def handle(self, *args: Any, sessions: int, **options: Any) -> None:
        if not 1 <= sessions <= MOST_SESSIONS:
            raise CommandError(f"--sessions must be between 1 and {MOST_SESSIONS:,}.")
        now = timezone.now()
        with time_machine.travel(now - LENGTH):
            self.prepare_database()
        # Opening the chat page starts a session, which holds nothing until its first message.
        if ChatSession.objects.filter(is_demo=False, is_test=False, turn_count__gt=0).exists():
            raise CommandError(f"This database holds real sessions, so no demo data was added. {ELSEWHERE}")
        if ChatSession.objects.filter(is_demo=True).exists():
            self.say("This folder already holds demo data, which was left as it is. For a new demo, use a new folder.")
        else:
            self.show(self.fill(sessions, now))
        self.say(f"To see it, run this and open /dashboard/:\n  CAMP_DATA_DIR={_folder()} camp serve")

    def fill(self, sessions: int, now: datetime) -> list[Account]:
        # The demo answers its own turns, so the tasks that they queue must reach no worker.
        current_app.conf.update(broker_write_url="memory://localhost/")
        try:
            # One transaction: Ctrl-C leaves no half demo, and a running server never sees a turn to answer.
            with transaction.atomic():
                with time_machine.travel(now - LENGTH, tick=False):
                    accounts = create_staff()
                    policies = preset_policies()
                for _ in tqdm(play_sessions(sessions, now, policies), "Inventing sessions", sessions, unit="session"):
                    pass
                # Nobody is to be told of what was invented.
                Delivery.objects.filter(alert__isnull=False, attempts=0).delete()
        except Refused as refusal:
            raise CommandError(f"{refusal} No demo data was added. {ELSEWHERE}") from None
        return accounts

    def show(self, accounts: list[Account]) -> None:
        if settings.CAMP_ADMIN_PASSWORD:
            self.say("These users were added. Their password is the one in CAMP_ADMIN_PASSWORD.")
        else:
            self.say("These users were added. Their passwords are shown only once.")
        for account in accounts:
            password = "" if settings.CAMP_ADMIN_PASSWORD else account.password
            self.say(f"  {account.username:<15}{account.role:<12}{password}".rstrip())


def _folder() -> str:
    return shlex.quote(str(settings.CAMP_DATA_DIR))
