"""Every process empties its caches after an erasure, wherever that ran. A message pays nothing for the check."""

import time
from contextlib import AbstractContextManager

from engine.text import forget_cached_text
from sessions_app.core.repeating import repeating
from sessions_app.models import AuditEvent
from sessions_app.models.policies import parsed_rules
from sessions_app.pipeline import memory
from sessions_app.pipeline.fates import hidden_under

# A person leaves an article or a prompt when somebody edits or deletes it.
ERASING = (
    AuditEvent.Action.ERASED,
    AuditEvent.Action.ARTICLE_SAVED,
    AuditEvent.Action.ARTICLE_DELETED,
    AuditEvent.Action.PROMPT_SAVED,
    AuditEvent.Action.PROMPT_DELETED,
)
LOOK_SECONDS = 5
# Work that began before the erasure, such as a long reply, may fill a cache again.
AGAIN_AFTER_SECONDS = 900


class ErasureWatch:
    def __init__(self) -> None:
        self._seen: int | None = None
        self._again_at = float("inf")

    def look(self, now: float) -> None:
        memory.forget_idle(now)
        latest = AuditEvent.sealed.filter(action__in=ERASING).values_list("number", flat=True).last()
        if latest != self._seen or now >= self._again_at:
            self._again_at = now + AGAIN_AFTER_SECONDS if latest != self._seen else float("inf")
            self._seen = latest
            forget_cached_text()
            parsed_rules.cache_clear()
            hidden_under.cache_clear()
            memory.forget_all()


def forgetting_after_erasures() -> AbstractContextManager[None]:
    watch = ErasureWatch()
    return repeating("erasure watch", lambda: watch.look(time.monotonic()), LOOK_SECONDS)
