"""CAMP for LangChain: CAMPChain and CAMPMiddleware mask what is sent, and CAMPCallbackHandler stops what needs it."""

from typing import TYPE_CHECKING

from engine.integrations import CallStopped, require

require("langchain_core", extra="langchain")

from engine.integrations.langchain.chain import CAMPChain  # noqa: E402
from engine.integrations.langchain.handler import CAMPCallbackHandler  # noqa: E402

__all__ = ["CAMPCallbackHandler", "CAMPChain", "CallStopped"]

if TYPE_CHECKING:
    from engine.integrations.langchain.middleware import CAMPMiddleware as CAMPMiddleware


def __getattr__(name: str) -> object:
    """CAMPMiddleware needs langchain itself, and the rest only langchain-core."""
    if name != "CAMPMiddleware":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("langchain", extra="langchain")
    from engine.integrations.langchain.middleware import CAMPMiddleware

    return CAMPMiddleware
