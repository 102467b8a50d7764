"""CAMP for Microsoft Agent Framework."""

from engine.integrations import CallStopped, require

require("agent_framework", extra="agent-framework")

from engine.integrations.agent_framework.middleware import CAMPAgentMiddleware, create_camp_middleware  # noqa: E402

__all__ = ["CAMPAgentMiddleware", "CallStopped", "create_camp_middleware"]
