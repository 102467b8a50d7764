"""Whether a request began to leave. An error's type cannot say: a timeout looks the same before and after."""

from contextvars import ContextVar
from typing import Any

import httpx2

_watching: ContextVar["Departure"] = ContextVar("departure")


class Departure:
    """Follows the requests that the present task makes from now on."""

    def __init__(self) -> None:
        self._dialled = self._wrote = False
        _watching.set(self)

    @property
    def never_connected(self) -> bool:
        """False unless the steps were seen, so a client that stopped reporting them would leave a doubt."""
        return self._dialled and not self._wrote

    async def note(self, step: str, details: dict[str, Any]) -> None:
        if step.endswith(".connect_tcp.started"):
            self._dialled = True
        # Asking a proxy for a tunnel tells it the host, and nothing of the request.
        elif ".send_request_" in step and step.endswith(".started") and details["request"].method != b"CONNECT":
            self._wrote = True


async def watch(request: httpx2.Request) -> None:
    request.extensions["trace"] = _watching.get().note
