"""Making and revoking API keys. A key's secret is returned to its maker, and stored nowhere."""

import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.core.roles import roles_of
from sessions_app.core.text import storable
from sessions_app.models import ApiKey

# "sk-" is what clients and secret scanners expect, CAMP's own detector among them.
PREFIX = "sk-camp-"
LONGEST_NAME = 80
USUAL_RATE = 300
HIGHEST_RATE = 100_000


def secret_from(random: bytes) -> str:
    return PREFIX + random[:24].hex()


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def create_key(
    actor: User | None, owner: User, name: str, requests_a_minute: int = USUAL_RATE, *, secret: str = ""
) -> tuple[ApiKey, str]:
    """The key, and its secret."""
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refused(f"A key needs a name of 1 to {LONGEST_NAME} characters.")
    if not 0 < requests_a_minute <= HIGHEST_RATE:
        raise Refused(f"A key's limit is from 1 to {HIGHEST_RATE:,} requests a minute.")
    if not roles_of(owner).support:
        raise Refused(f"{owner} cannot have a key. That takes an active user with the Support role.")
    secret = secret or secret_from(secrets.token_bytes())
    key = ApiKey.objects.create(
        owner=owner,
        name=name,
        digest=digest_of(secret),
        last_characters=secret[-4:],
        requests_a_minute=requests_a_minute,
    )
    audit.record(audit.Action.API_KEY_CREATED, actor, **described(key), requests_a_minute=requests_a_minute)
    return key, secret


@transaction.atomic
def revoke_key(actor: User | None, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(audit.Action.API_KEY_REVOKED, actor, **described(key))


def described(key: ApiKey) -> dict[str, Any]:
    """For an audit row."""
    return {"key": key.pk, "name": key.name, "user": key.owner.username}
