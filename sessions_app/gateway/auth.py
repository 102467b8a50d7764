"""Whose call this is. Only the Authorization header counts: a cookie is no key."""

from datetime import timedelta

from django.db.models import CharField, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from sessions_app import audit
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.core.rate_limits import seconds_to_wait, within_rate
from sessions_app.core.roles import roles_of
from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.keys import described, digest_of
from sessions_app.models import ApiKey


def authenticate(request: HttpRequest) -> ApiKey:
    """The caller's key, with its owner. Each call counts against the key's rate."""
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise _unauthorised("Send a CAMP API key in the header 'Authorization: Bearer KEY'. An admin can make one.")
    key = next(iter(_keys(digest=digest_of(secret.strip()))), None)
    if key is None:
        raise _unauthorised("This is not an API key of this CAMP installation. An admin can make one.")
    if key.revoked_at:
        _record_refusal(key, "revoked")
        raise _unauthorised("This API key has been revoked. An admin can make another.")
    if not roles_of(key.owner).support:
        _record_refusal(key, "its user may not chat")
        raise _unauthorised("This API key's user is deactivated, or no longer has the Support role.")
    _count(key)
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > timedelta(minutes=1):
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
    return key


@Prepared
def _keys() -> QuerySet[ApiKey]:
    return ApiKey.objects.select_related("owner").filter(digest=Slot("digest", CharField))


def _count(key: ApiKey) -> None:
    allowance = ("gateway calls", key.pk, key.requests_a_minute)
    if not within_rate(*allowance):
        _record_refusal(key, "over its rate")
        wait = seconds_to_wait(*allowance)
        message = f"This API key has reached its limit of {key.requests_a_minute:,} a minute. Try again in {wait} s."
        raise GatewayError(
            429, message, "rate_limit_error", code="rate_limit_exceeded", headers={"Retry-After": str(wait)}
        )


def _record_refusal(key: ApiKey, cause: str) -> None:
    """Once a minute, or a program in a loop would flood the trail."""
    if within_rate(f"refused key: {cause}", key.pk, 1):
        audit.record(audit.Action.API_KEY_REFUSED, **described(key), cause=cause)


def _unauthorised(message: str) -> GatewayError:
    return GatewayError(
        401, message, "authentication_error", code="invalid_api_key", headers={"WWW-Authenticate": "Bearer"}
    )
