"""The built-in recognizers, one module for each family of types."""

from functools import cache

from engine.detection.rules import blocked, contact, credentials, customers, health, identifiers, money, person
from engine.detection.rules.ruleset import RuleSet


@cache
def blocked_rules() -> RuleSet:
    """Those that also screen a reply as it streams."""
    return RuleSet(*blocked.RECOGNIZERS, *credentials.RECOGNIZERS)


@cache
def other_rules() -> RuleSet:
    return RuleSet(
        *contact.RECOGNIZERS,
        *identifiers.RECOGNIZERS,
        *customers.RECOGNIZERS,
        *person.RECOGNIZERS,
        *health.RECOGNIZERS,
        *money.RECOGNIZERS,
        credentials.LABELLED_AFTERWARDS,
    )
