import math
import time
from functools import cache

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import storage_from_string
from limits.strategies import MovingWindowRateLimiter


def within_rate(kind: str, user_id: int, a_minute: int) -> bool:
    """Count one request of this kind. False once the user has had the minute's allowance."""
    return _limiter().hit(RateLimitItemPerMinute(a_minute), kind, str(user_id))


def seconds_to_wait(kind: str, user_id: int, a_minute: int) -> int:
    """Until `within_rate` has room again."""
    window = _limiter().get_window_stats(RateLimitItemPerMinute(a_minute), kind, str(user_id))
    return max(1, math.ceil(window.reset_time - time.time()))


@cache
def _limiter() -> MovingWindowRateLimiter:
    return MovingWindowRateLimiter(storage_from_string(settings.REDIS_URL or "memory://"))
