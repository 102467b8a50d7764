"""Evidence that users can rerun: a policy on labelled conversations, and the method against a baseline."""

from engine.detection.labelled import read_conversations
from engine.evaluation.accuracy import Accuracy, measure, weigh_spans
from engine.evaluation.balance import Balance
from engine.evaluation.baseline import mask_by_stock_rules
from engine.evaluation.experiment import (
    THRESHOLDS,
    Exposure,
    Scenario,
    Secret,
    count_unrestored,
    load_scenarios,
    per_message,
    under_camp,
)
from engine.evaluation.questions import (
    Question,
    holds_questions,
    load_questions,
    read_questions,
    weigh,
    weigh_per_message,
)

__all__ = [
    "THRESHOLDS",
    "Accuracy",
    "Balance",
    "Exposure",
    "Question",
    "Scenario",
    "Secret",
    "count_unrestored",
    "holds_questions",
    "load_questions",
    "load_scenarios",
    "mask_by_stock_rules",
    "measure",
    "per_message",
    "read_conversations",
    "read_questions",
    "under_camp",
    "weigh",
    "weigh_per_message",
    "weigh_spans",
]
