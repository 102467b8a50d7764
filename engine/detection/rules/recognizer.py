"""A recognizer is a name for the rules that find one kind of value. The analyzer registers each with Presidio."""

from dataclasses import replace

from engine.detection.rules.rule import Rule
from engine.detection.rules.words import Words


class Recognizer:
    def __init__(self, name: str, *rules: Rule, needs: str = "", opens: str = "") -> None:
        """`needs` and `opens` are for the rules that have none of their own."""
        self.name = name
        self.rules = tuple(
            replace(rule, recognizer=name, needs=rule.needs or needs, opens=rule.opens or opens) for rule in rules
        )

    @property
    def entity_types(self) -> list[str]:
        return sorted({rule.entity_type for rule in self.rules})

    @property
    def context(self) -> list[Words]:
        """Its labels that come in every language."""
        return list(dict.fromkeys(rule.label for rule in self.rules if isinstance(rule.label, Words)))
