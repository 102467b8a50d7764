from axes.handlers.proxy import AxesProxyHandler
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from sessions_app.core.roles import Role, holders_of


def active_admins() -> QuerySet[User]:
    return holders_of(Role.ADMIN)


def lockout_name(username: str) -> str:
    """What failed sign-ins are counted under. It is a keyed hash, since people type passwords in the wrong box."""
    return salted_hmac("lockout", username, algorithm="sha256").hexdigest()


def attempted_name(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    return lockout_name((credentials or {}).get("username", ""))


def is_locked_out(username: str) -> bool:
    return not AxesProxyHandler.is_allowed(HttpRequest(), {"username": username})


def uses_single_sign_on(user: User) -> bool:
    return hasattr(user, "identity")


def has_two_steps(user: User) -> bool:
    return hasattr(user, "authenticator")


def lockout_minutes() -> int:
    return int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
