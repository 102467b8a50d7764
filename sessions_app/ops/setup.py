"""What a new installation needs. Safe to repeat at every start."""

import secrets

from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from engine import DEFAULT_PRESET, PRESETS
from sessions_app.accounts.actions import create_user
from sessions_app.core import encryption, master_keys
from sessions_app.core.roles import Role
from sessions_app.models import Key, Policy
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import Draft
from sessions_app.prompts.starters import add_starters


@transaction.atomic
def set_up() -> None:
    # With their key, so that they come once, and stay away if they are deleted.
    if Key.Purpose.PROMPTS in _set_up_keys():
        add_starters()
    for role in Role:
        Group.objects.get_or_create(name=role)
    if not Policy.objects.exists():
        for name, rules in PRESETS.items():
            save_policy(None, None, Draft(name, rules, is_default=name == DEFAULT_PRESET))


def create_first_user() -> str | None:
    """Create `admin` if there is nobody yet. Returns the password if it was made up here."""
    if User.objects.exists():
        return None
    password = settings.CAMP_ADMIN_PASSWORD or secrets.token_hex(10)
    create_user("admin", password, list(Role))
    return None if settings.CAMP_ADMIN_PASSWORD else password


def _set_up_keys() -> list[str]:
    """Returns the purposes of those that it made."""
    keys = Key.objects.in_bulk()
    if not keys:
        master_keys.create_if_missing()
    try:
        for key in keys.values():
            key.unwrap()
    except InvalidTag:
        source = master_keys.source()
        raise ImproperlyConfigured(
            f"Wrong master key: the one in {source} does not open this database. Use the key it was created with."
        ) from None
    missing = [purpose for purpose in Key.Purpose.values if purpose not in keys]
    for purpose in missing:
        given = encryption.first_signing_key() if purpose == Key.Purpose.SIGNING else None
        keys[purpose] = Key.objects.create(purpose=purpose, wrapped=encryption.new_wrapped_key(purpose, given))
    encryption.SigningSecret.stored = keys[Key.Purpose.SIGNING].unwrap()
    return missing
