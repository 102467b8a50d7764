"""What a sign-in must have proved. The rules hold while it lasts, so a stricter one ends those that it finds."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY

from sessions_app.core.roles import holders_of
from sessions_app.models import PasswordAllowance

# In the sign-in's data. With neither, it was made by a password alone.
ISSUER = "issuer"
GAVE_CODE = "gave_code"


def still_counts(sign_in: Mapping[str, Any]) -> bool:
    if SESSION_KEY not in sign_in:
        return True
    if ISSUER in sign_in:
        return bool(sign_in[ISSUER] == settings.CAMP_OIDC_ISSUER)
    user_id = int(sign_in[SESSION_KEY])
    return may_use_password(user_id) and (GAVE_CODE in sign_in or not must_give_code(user_id))


def may_use_password(user_id: int) -> bool:
    return settings.CAMP_PASSWORD_SIGN_IN or PasswordAllowance.in_force().filter(user=user_id).exists()


def must_give_code(user_id: int) -> bool:
    roles = settings.CAMP_TOTP_ROLES
    return bool(roles) and holders_of(*roles).filter(pk=user_id).exists()
