"""Evidence that users can rerun: a policy on labelled conversations, and the method against a baseline."""

from engine.detection.labelled import read_conversations
from engine.evaluation.accuracy import Accuracy, measure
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

__all__ = [
    "THRESHOLDS",
    "Accuracy",
    "Exposure",
    "Scenario",
    "Secret",
    "count_unrestored",
    "load_scenarios",
    "mask_by_stock_rules",
    "measure",
    "per_message",
    "read_conversations",
    "under_camp",
]
