"""CAMP's method, in plain Python: guard a whole conversation, not one message at a time.

This module is the front door, with `engine.detection`, `engine.evaluation`, `engine.integrations` and `engine.text`.
"""

import sys

from engine.call_reader import CallReader
from engine.conversation import CONTEXT_MESSAGES, Conversation, Screening
from engine.corrections import CannotCorrect, types_to_hide_as
from engine.detection.language import LANGUAGES, language_names, unread_languages
from engine.history import History, ScreenedCall
from engine.masker import CAMPMasker
from engine.masking import state
from engine.masking.memo import Memo
from engine.masking.pairs import Kind
from engine.masking.reply import ReplyReader
from engine.masking.rewriter import HIDDEN_TERM
from engine.masking.state import SessionState
from engine.policies import files as policy_file
from engine.policies import policy
from engine.policies.files import dump_policy, parse_policy, read_policy_file
from engine.policies.policy import DEFAULT_REDACTION, SHIPPED_POLICIES, Policy
from engine.policies.presets import DEFAULT_PRESET, PRESETS
from engine.prompt import LastCheckFailed, ProtectedPrompt
from engine.risk.exposure import exposure_score, identifies, is_identifying
from engine.risk.graph import Graph
from engine.risk.registry import Value
from engine.risk.replay import Detections, Replay
from engine.risk.score import Band, band_of, shares
from engine.risk.triggers import TriggerReason
from engine.session import CAMPSession
from engine.values import decision, entities, messages, normalise
from engine.values.decision import Decision, decide
from engine.values.entities import ALWAYS_BLOCKED, ENTITY_TYPES, GRAINS, EntityType, Treatment, entity_type, subject_of
from engine.values.errors import CallStopped
from engine.values.extras import how_to_install
from engine.values.messages import Form, Message, Part, PartKind, Role, Span
from engine.values.parts import from_chat, text_part, tool_call, tool_result
from engine.values.progress import watching

__all__ = [
    "ALWAYS_BLOCKED",
    "CONTEXT_MESSAGES",
    "DEFAULT_PRESET",
    "DEFAULT_REDACTION",
    "ENTITY_TYPES",
    "GRAINS",
    "HIDDEN_TERM",
    "LANGUAGES",
    "PRESETS",
    "SHIPPED_POLICIES",
    "Band",
    "CAMPMasker",
    "CAMPSession",
    "CallReader",
    "CallStopped",
    "CannotCorrect",
    "Conversation",
    "Decision",
    "Detections",
    "EntityType",
    "Form",
    "Graph",
    "History",
    "Kind",
    "LastCheckFailed",
    "Memo",
    "Message",
    "Part",
    "PartKind",
    "Policy",
    "ProtectedPrompt",
    "Replay",
    "ReplyReader",
    "Role",
    "ScreenedCall",
    "Screening",
    "SessionState",
    "Span",
    "Treatment",
    "TriggerReason",
    "Value",
    "band_of",
    "decide",
    "dump_policy",
    "entity_type",
    "exposure_score",
    "from_chat",
    "how_to_install",
    "identifies",
    "is_identifying",
    "language_names",
    "parse_policy",
    "read_policy_file",
    "shares",
    "subject_of",
    "text_part",
    "tool_call",
    "tool_result",
    "types_to_hide_as",
    "unread_languages",
    "watching",
]

# Released programs import these modules from here, as in `from engine.policy import Policy`.
sys.modules.update(
    {
        "engine.decision": decision,
        "engine.entities": entities,
        "engine.messages": messages,
        "engine.normalise": normalise,
        "engine.policy": policy,
        "engine.policy_file": policy_file,
        "engine.state": state,
    }
)
