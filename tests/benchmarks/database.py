"""An empty installation in this process, on the database that the command line chooses."""

import argparse
import os

import django
from django.core.management import call_command


def install(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--postgresql", action="store_true", help="on a server that it starts, in place of SQLite")
    os.environ["CAMP_TEST_SERVERS"] = "1" * parser.parse_args().postgresql
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from sessions_app.ops.setup import set_up

    call_command("migrate", verbosity=0)
    set_up()
