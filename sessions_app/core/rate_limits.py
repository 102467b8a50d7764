from functools import cache

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import storage_from_string
from limits.strategies import MovingWindowRateLimiter


def within_rate(kind: str, user_id: int, a_minute: int) -> bool:
    """Count one request of this kind. False once the user has had the minute's allowance."""
    return _limiter().hit(RateLimitItemPerMinute(a_minute), kind, str(user_id))


@cache
def _limiter() -> MovingWindowRateLimiter:
    return MovingWindowRateLimiter(storage_from_string(settings.REDIS_URL or "memory://"))
