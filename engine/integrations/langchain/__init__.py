"""CAMP for LangChain: CAMPChain masks what is sent, and CAMPCallbackHandler stops what should have been masked."""

from engine.integrations import CallStopped, require

require("langchain_core", extra="langchain")

from engine.integrations.langchain.chain import CAMPChain  # noqa: E402
from engine.integrations.langchain.handler import CAMPCallbackHandler  # noqa: E402

__all__ = ["CAMPCallbackHandler", "CAMPChain", "CallStopped"]
