"""Mixes of settings that cannot work."""

from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register


@register()
def check_shared_services(**options: Any) -> list[CheckMessage]:
    database = settings.DATABASES["default"]["ENGINE"].rpartition(".")[2]
    problems: list[CheckMessage] = []
    if database not in ("sqlite3", "postgresql"):
        hint = "Give a PostgreSQL URL, or unset DATABASE_URL to use SQLite."
        problems.append(Error("DATABASE_URL names a database that CAMP does not support.", hint, id="camp.E001"))
    if not settings.REDIS_URL:
        return problems
    if not settings.REDIS_URL.startswith(("redis://", "rediss://")):
        problems.append(Error("REDIS_URL is not a Redis URL.", "Write it as redis://host:6379/0.", id="camp.E002"))
    if not settings.CAMP_MASTER_KEY:
        hint = "Set CAMP_MASTER_KEY to the same value for every process. If there is a master.key, use its text."
        problems.append(Error("With REDIS_URL, processes need a shared master key.", hint, id="camp.E003"))
    if database == "sqlite3":
        hint = "Set DATABASE_URL to a PostgreSQL database, unless every process uses one data folder on one machine."
        problems.append(Warning("REDIS_URL is set, but the database is SQLite.", hint, id="camp.W001"))
    return problems
