from sessions_app.models.audit import AuditEvent
from sessions_app.models.keys import Key
from sessions_app.models.ledger import ProviderRequest, Rendering
from sessions_app.models.policies import Policy, PolicyVersion
from sessions_app.models.sessions import ChatSession, Turn

__all__ = ["AuditEvent", "ChatSession", "Key", "Policy", "PolicyVersion", "ProviderRequest", "Rendering", "Turn"]
