from sessions_app.models.alerts import Alert
from sessions_app.models.api_keys import ApiKey
from sessions_app.models.approvals import Approval
from sessions_app.models.audit import AuditEvent, QueuedEvent
from sessions_app.models.connection_tests import ConnectionTest
from sessions_app.models.connections import Connection
from sessions_app.models.corrections import Correction
from sessions_app.models.deliveries import Delivery, Recipient
from sessions_app.models.forms import FormNote
from sessions_app.models.jobs import Job
from sessions_app.models.keys import Key
from sessions_app.models.knowledge import Article, Passage
from sessions_app.models.landmarks import Landmark
from sessions_app.models.ledger import ProviderRequest, Rendering
from sessions_app.models.oversight import QueuedTally, Tally
from sessions_app.models.people import Export, IndexEntry
from sessions_app.models.policies import Policy, PolicyVersion
from sessions_app.models.prompts import SavedPrompt, Wording
from sessions_app.models.sessions import ChatSession, Turn
from sessions_app.models.sign_on import Authenticator, Identity, PasswordAllowance
from sessions_app.models.teams import Team, TeamLimit
from sessions_app.models.usage import DailyUsage, Price
from sessions_app.models.word_lists import WordList

__all__ = [
    "Alert",
    "ApiKey",
    "Approval",
    "Article",
    "AuditEvent",
    "Authenticator",
    "ChatSession",
    "Connection",
    "ConnectionTest",
    "Correction",
    "DailyUsage",
    "Delivery",
    "Export",
    "FormNote",
    "Identity",
    "IndexEntry",
    "Job",
    "Key",
    "Landmark",
    "Passage",
    "PasswordAllowance",
    "Policy",
    "PolicyVersion",
    "Price",
    "ProviderRequest",
    "QueuedEvent",
    "QueuedTally",
    "Recipient",
    "Rendering",
    "SavedPrompt",
    "Tally",
    "Team",
    "TeamLimit",
    "Turn",
    "WordList",
    "Wording",
]
