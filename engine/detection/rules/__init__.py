"""The built-in recognizers, one module for each family of types."""

from functools import cache

from engine.detection.rules import (
    blocked,
    cards,
    contact,
    credentials,
    customers,
    health,
    identifiers,
    machine_secrets,
    money,
    national,
    paths,
    person,
    recovery,
    security_answers,
)
from engine.detection.rules.ruleset import RuleSet


@cache
def blocked_rules() -> RuleSet:
    """Those that also screen a reply as it streams."""
    return RuleSet(
        *blocked.RECOGNIZERS,
        *national.RECOGNIZERS,
        *credentials.RECOGNIZERS,
        security_answers.RECOGNIZER,
        *cards.RECOGNIZERS,
        *machine_secrets.RECOGNIZERS,
        *recovery.RECOGNIZERS,
    )


@cache
def other_rules() -> RuleSet:
    return RuleSet(
        *contact.RECOGNIZERS,
        *identifiers.RECOGNIZERS,
        *customers.RECOGNIZERS,
        *person.RECOGNIZERS,
        *health.RECOGNIZERS,
        *money.RECOGNIZERS,
        blocked.LABELLED_AFTERWARDS,
        credentials.LABELLED_AFTERWARDS,
        national.IN_LOWER_CASE,
        cards.WRAPPED_IBAN,
        machine_secrets.NAMED_AFTERWARDS,
        paths.RECOGNIZER,
    )
