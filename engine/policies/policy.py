"""The settings under which a conversation is screened."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from engine.detection import DEFAULT_MIN_CONFIDENCE, Pattern
from engine.values.entities import ALWAYS_BLOCKED, GRAINS, SPECIAL_CATEGORIES, Treatment, entity_type, subject_of

FORMAT_VERSION = 1
DEFAULT_REDACTION = "[BLOCKED]"
DEFAULT_SYSTEM_PROMPT = (
    "You are a helpful assistant to a customer support agent. Text in square brackets stands for a private detail. "
    "If you need to mention one, keep it unchanged, and never guess it or ask for it. "
    "Answer each message helpfully, in your own words and in full sentences."
)

# A policy written without this key knew of no special category but ethnicity, so the others follow that.
_APART = "special_categories_apart"
_TYPE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_WITH_GRAIN = {subject_of(name, grain) for name, grains in GRAINS.items() for grain in grains}


@dataclass(frozen=True)
class Policy:
    threshold: float = 2.0
    alpha: float = 0.3
    distinct_values_trigger: int | None = None
    trigger_alone: frozenset[str] = frozenset()
    weights: Mapping[str, float] = field(default_factory=dict)
    # By type, or by a type's grain, such as "LOCATION.town".
    treatments: Mapping[str, Treatment] = field(default_factory=dict)
    # The wording for a blocked type. It does not make a type blocked: `treatments` does.
    redactions: Mapping[str, str] = field(default_factory=dict)
    patterns: tuple[Pattern, ...] = ()
    # These may be customers' values, so they are in neither repr() nor to_dict().
    always_hidden: tuple[str, ...] = field(default=(), repr=False)
    never_hidden: tuple[str, ...] = ()
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    system_prompt: str = DEFAULT_SYSTEM_PROMPT
    refuse_blocked: bool = False
    # Whether a person may call a detection wrong, for their session.
    allow_lifting: bool = True
    # The types and grains that are hidden without waiting for a trigger.
    from_first_message: frozenset[str] = frozenset()
    # Whether a person may send one hidden value in clear. Unless it is given, it follows `allow_lifting`.
    allow_sharing: bool | None = None
    # Whether a message with a passage in a language that the detector does not read is refused, or only marked.
    refuse_unread_languages: bool = False
    # Whether the application raises an alert when a session's CPE reaches CRITICAL, even if all of it was hidden.
    alert_on_critical: bool = True

    def __post_init__(self) -> None:
        copies = {
            "trigger_alone": frozenset(_terms("trigger_alone", self.trigger_alone)),
            "from_first_message": frozenset(_terms("from_first_message", self.from_first_message)),
            "allow_sharing": self.allow_lifting if self.allow_sharing is None else self.allow_sharing,
            "weights": dict(self.weights),
            "treatments": {name: _treatment(name, how) for name, how in self.treatments.items()},
            "redactions": dict(self.redactions),
            "patterns": tuple(self.patterns),
            "always_hidden": _terms("always_hidden", self.always_hidden),
            "never_hidden": _terms("never_hidden", self.never_hidden),
        }
        for name, value in copies.items():
            object.__setattr__(self, name, value)
        self._check_numbers()
        self._check_words()

    def weight(self, name: str) -> float:
        return self.weights.get(name, entity_type(name).weight)

    def treatment(self, name: str) -> Treatment:
        """Of a type, or of a type's grain, which follows its type unless it has a treatment of its own."""
        kind = name.partition(".")[0]
        of_type = self.treatments.get(kind) or entity_type(kind).treatment
        if of_type is Treatment.BLOCK:
            return of_type
        if name == "LOCATION.region" and of_type is Treatment.GENERALISE:
            # A region is the coarse fact that the other places keep.
            of_type = Treatment.KEEP
        return self.treatments.get(name, of_type)

    def hides(self, subject: str, *, triggered: bool) -> bool:
        """Whether values of this type or grain are kept from the model, before or after the trigger."""
        treatment = self.treatment(subject)
        if treatment in (Treatment.BLOCK, Treatment.KEEP):
            return treatment is Treatment.BLOCK
        return triggered or not self.from_first_message.isdisjoint((subject, subject.partition(".")[0]))

    def strictness(self, subject: str) -> int:
        """To compare two rules: kept, hidden once triggered, hidden at once, blocked."""
        is_blocked = self.treatment(subject) is Treatment.BLOCK
        return is_blocked + self.hides(subject, triggered=False) + self.hides(subject, triggered=True)

    def refuses(self, *, blocked: bool, unread: bool) -> bool:
        """Whether no request is made for a message with a blocked value, or with a language that is not read."""
        return (blocked and self.refuse_blocked) or (unread and self.refuse_unread_languages)

    def redaction(self, name: str) -> str:
        return self.redactions.get(name, DEFAULT_REDACTION)

    @cached_property
    def blocked_types(self) -> frozenset[str]:
        return ALWAYS_BLOCKED | {name for name, how in self.treatments.items() if how is Treatment.BLOCK}

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "threshold": self.threshold,
            "alpha": self.alpha,
            "distinct_values_trigger": self.distinct_values_trigger,
            "trigger_alone": sorted(self.trigger_alone),
            "weights": dict(self.weights),
            "treatments": {name: how.value for name, how in self.treatments.items()},
            "redactions": dict(self.redactions),
            "patterns": [_pattern_to_dict(pattern) for pattern in self.patterns],
            "never_hidden": list(self.never_hidden),
            "min_confidence": self.min_confidence,
            "system_prompt": self.system_prompt,
            "refuse_blocked": self.refuse_blocked,
            "allow_lifting": self.allow_lifting,
            "from_first_message": sorted(self.from_first_message),
            "allow_sharing": self.allow_sharing,
            "refuse_unread_languages": self.refuse_unread_languages,
            "alert_on_critical": self.alert_on_critical,
            _APART: True,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if not isinstance(data, Mapping) or data.get("version") != FORMAT_VERSION:
            raise ValueError(f"This is not a policy of format version {FORMAT_VERSION}.")
        settings = {name: value for name, value in data.items() if name not in ("version", _APART)}
        if unknown := settings.keys() - {setting.name for setting in fields(cls)}:
            raise ValueError(f"A policy has no setting called {', '.join(sorted(unknown))}.")
        for name in ("weights", "treatments", "redactions"):
            if not isinstance(settings.get(name, {}), Mapping):
                raise ValueError(f"{name} must give a value for each type.")
        if not isinstance(patterns := settings.get("patterns") or (), list | tuple):
            raise ValueError("patterns must be a list.")
        policy = cls(**{**settings, "patterns": tuple(map(pattern_from_dict, patterns))})
        return policy if data.get(_APART) else policy._following_ethnicity()

    def _following_ethnicity(self) -> Self:
        """With ethnicity's rules for each special category of which the policy says nothing."""
        named = {*self.treatments, *self.from_first_message, *self.trigger_alone, *self.weights, *self.redactions}
        others = set(SPECIAL_CATEGORIES) - named - {pattern.entity for pattern in self.patterns}
        changes: dict[str, Any] = {}
        for setting in ("treatments", "redactions", "from_first_message", "trigger_alone"):
            if "ETHNICITY" in (rules := getattr(self, setting)):
                is_set = isinstance(rules, frozenset)
                changes[setting] = rules | (others if is_set else dict.fromkeys(sorted(others), rules["ETHNICITY"]))
        return replace(self, **changes) if changes else self

    def _check_numbers(self) -> None:
        _check_number("threshold", self.threshold)
        _check_number("alpha", self.alpha)
        _check_number("min_confidence", self.min_confidence)
        if self.min_confidence > 1:
            raise ValueError("min_confidence must be between 0 and 1.")
        for name, weight in self.weights.items():
            _check_number(f"The weight of {name}", weight)
        limit = self.distinct_values_trigger
        if limit is not None and (type(limit) is not int or limit < 1):
            raise ValueError("distinct_values_trigger must be a whole number of 1 or more, or None.")

    def _check_words(self) -> None:
        if not all(isinstance(pattern, Pattern) for pattern in self.patterns):
            raise ValueError("patterns must be Pattern objects.")
        own_types = (pattern.entity for pattern in self.patterns)
        ruled = (name for name in (*self.treatments, *self.from_first_message) if name not in _WITH_GRAIN)
        for name in (*self.trigger_alone, *self.weights, *ruled, *self.redactions, *own_types):
            if not isinstance(name, str) or not _TYPE_NAME.fullmatch(name):
                grains = f" Only these name a grain, to hide or treat it: {', '.join(sorted(_WITH_GRAIN))}."
                advice = "use letters, digits and underscores." + grains * ("." in str(name))
                raise ValueError(f"{name!r} is not a type name: {advice}")
        for name, wording in self.redactions.items():
            if not isinstance(wording, str) or not wording.strip():
                raise ValueError(f"The redaction for {name} must be some text.")
        if not isinstance(self.system_prompt, str) or not self.system_prompt.strip():
            raise ValueError("system_prompt must be some text.")
        for name in (
            "refuse_blocked",
            "allow_lifting",
            "allow_sharing",
            "refuse_unread_languages",
            "alert_on_critical",
        ):
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"{name} must be true or false.")


def pattern_from_dict(data: Mapping[str, Any]) -> Pattern:
    allowed = [setting.name for setting in fields(Pattern) if setting.init]
    if not isinstance(data, Mapping) or not {"entity", "pattern"} <= data.keys() <= set(allowed):
        raise ValueError(f"A pattern needs an entity and a pattern, and may hold only: {', '.join(allowed)}.")
    settings: dict[str, Any] = {name: tuple(item) if isinstance(item, list) else item for name, item in data.items()}
    return Pattern(**settings)


def _pattern_to_dict(pattern: Pattern) -> dict[str, Any]:
    settings = {setting.name: getattr(pattern, setting.name) for setting in fields(pattern) if setting.init}
    return {name: list(item) if isinstance(item, tuple) else item for name, item in settings.items()}


def _check_number(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        raise ValueError(f"{name} must be a number of 0 or more.")
    if value > sys.float_info.max:
        raise ValueError(f"{name} must be a number of 0 or more, and this one is too large.")


def _treatment(name: str, how: str) -> Treatment:
    if how not in tuple(Treatment):
        raise ValueError(f"The treatment of {name} must be one of: {', '.join(Treatment)}.")
    if name in ("NATIONAL_ID", "PICTURED_NUMBER"):
        # A policy from before these types were built in may have its own of that name, and must still open.
        return Treatment.BLOCK
    if name in ALWAYS_BLOCKED and how != Treatment.BLOCK:
        raise ValueError(f"{name} is always blocked; no policy can change that.")
    if name in _WITH_GRAIN and how == Treatment.BLOCK:
        raise ValueError(f"{name} cannot be blocked alone: block the whole of {name.partition('.')[0]}.")
    return Treatment(how)


def _terms(setting: str, terms: object) -> tuple[str, ...]:
    if not isinstance(terms, list | tuple | set | frozenset):
        raise ValueError(f"{setting} must be a list.")
    for position, term in enumerate(terms, 1):
        if not isinstance(term, str) or not any(character.isalnum() for character in term):
            raise ValueError(f"Entry {position} of {setting} must be text with a letter or digit in it.")
    return tuple(terms)


def _shipped(threshold: float, *, allow_lifting: bool = True) -> Policy:
    alone = frozenset({"PASSPORT", "US_DRIVER_LICENSE", "US_ITIN", "IBAN_CODE", "HEALTH_ID"})
    return Policy(threshold=threshold, distinct_values_trigger=8, trigger_alone=alone, allow_lifting=allow_lifting)


SHIPPED_POLICIES = {
    "General": _shipped(2.0),
    "Hiring": _shipped(2.0),
    "Healthcare": _shipped(1.5),
    "Finance": _shipped(1.5),
    "Strict": _shipped(0.0, allow_lifting=False),
}
