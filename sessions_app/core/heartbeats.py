"""Which queues have a worker, and whether the scheduler runs. Those in other processes say so through Redis."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

QUEUES = ("screen", "answer", "jobs")
SCHEDULER = "scheduler"
BEAT_SECONDS = 2
LASTS_SECONDS = 10

_here: dict[str, threading.Thread] = {}


def announce(threads: Mapping[str, threading.Thread]) -> None:
    _here.update(threads)
    if settings.REDIS_URL and threads:
        threading.Thread(target=_keep_announcing, name="heartbeat", daemon=True).start()


def live_parts() -> set[str]:
    if not settings.REDIS_URL:
        return _live_here()
    try:
        return {part for part in (*QUEUES, SCHEDULER) if _redis().exists(_key(part))}
    except RedisError:
        return set()


def broker_is_up() -> bool:
    try:
        return not settings.REDIS_URL or bool(_redis().ping())
    except RedisError:
        return False


def broker_writes_to_disk() -> bool:
    """False too if Redis will not say, as hosted ones often will not."""
    try:
        config = {**_redis().config_get("save"), **_redis().config_get("appendonly")}
    except RedisError:
        return False
    return bool(config.get("save")) or config.get("appendonly") == "yes"


def _keep_announcing() -> None:
    while True:
        with suppress(RedisError):
            for part in _live_here():
                _redis().set(_key(part), 1, ex=LASTS_SECONDS)
        time.sleep(BEAT_SECONDS)


def _live_here() -> set[str]:
    return {part for part, thread in _here.items() if thread.is_alive()}


def _key(part: str) -> str:
    return f"camp:worker:{part}"


@cache
def _redis() -> Redis:
    # One more try, for a connection that a restart has ended.
    return Redis.from_url(settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1))
