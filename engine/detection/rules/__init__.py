"""The built-in rules, one module for each family of types."""

from functools import cache

from engine.detection.rules import blocked, contact, credentials, customers, health, identifiers, money, person
from engine.detection.rules.ruleset import RuleSet


@cache
def blocked_rules() -> RuleSet:
    return RuleSet((*blocked.RULES, *credentials.RULES))


@cache
def other_rules() -> RuleSet:
    return RuleSet(
        (
            *contact.RULES,
            *identifiers.RULES,
            *customers.RULES,
            *person.RULES,
            *health.RULES,
            *money.RULES,
            credentials.LABELLED_AFTERWARDS,
        )
    )
