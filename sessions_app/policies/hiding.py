"""When and how a policy hides each type or grain, in the words of the person who decides it."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db.models import TextChoices

from engine import GRAINS, Policy, Treatment, entity_type, subject_of


class When(TextChoices):
    FIRST = "first", "From the first message"
    TRIGGERED = "triggered", "Once triggered"
    NEVER = "never", "Never"
    BLOCKED = "blocked", "Blocked"


OUTCOMES = {
    When.FIRST: "Hidden from the first message",
    When.TRIGGERED: "Hidden once triggered",
    When.NEVER: "Never hidden",
    When.BLOCKED: "Blocked",
}
MANNERS = {
    Treatment.PSEUDONYM: "as a pseudonym",
    Treatment.PLACEHOLDER: "as a placeholder",
    Treatment.GENERALISE: "generalised",
}
# What a summary speaks of, besides names.
HEADLINES = {
    "LOCATION.address": "addresses",
    "EMAIL_ADDRESS": "e-mail addresses",
    "PHONE_NUMBER": "phone numbers",
    "CUSTOMER_ID": "customer numbers",
    "DATE_OF_BIRTH": "dates of birth",
    "LOCATION.town": "towns",
    "ORGANIZATION.other": "small organisations",
    "LOCATION.region": "states and countries",
    "AGE": "ages",
    "SALARY": "salaries",
    "FINANCIAL_AMOUNT": "large amounts",
    "MEDICAL": "medical details",
}
HAVE_A_COARSE_FACT = {"DATE_OF_BIRTH", "LOCATION.address", "LOCATION.town", "AGE", "SALARY", "FINANCIAL_AMOUNT"}
# A made-up state would mislead, so the engine gives it a placeholder under any treatment that hides it.
PLACEHOLDER_ONLY = "LOCATION.region"


class Hiding(NamedTuple):
    when: When
    # It has an effect only while the value is hidden.
    how: Treatment

    def __str__(self) -> str:
        is_replaced = self.when in (When.FIRST, When.TRIGGERED)
        return f"{OUTCOMES[self.when]}, {MANNERS[self.how]}" if is_replaced else OUTCOMES[self.when]

    @property
    def treatment(self) -> Treatment:
        return {When.NEVER: Treatment.KEEP, When.BLOCKED: Treatment.BLOCK}.get(self.when, self.how)

    def treated(self, treatment: Treatment) -> "Hiding":
        """With another treatment, and hidden no later than before if that one hides."""
        if treatment not in MANNERS:
            return self._replace(when=When.NEVER if treatment is Treatment.KEEP else When.BLOCKED)
        return Hiding(When.FIRST if self.when is When.FIRST else When.TRIGGERED, treatment)


def subjects_of(name: str) -> dict[str, str]:
    """A type's grains, or else the type itself, with their labels."""
    grains = GRAINS.get(name, {"": entity_type(name).label})
    return {subject_of(name, grain): label for grain, label in grains.items()}


def manners_for(subject: str) -> list[Treatment]:
    if subject == PLACEHOLDER_ONLY:
        return [Treatment.PLACEHOLDER]
    return [how for how in MANNERS if how is not Treatment.GENERALISE or subject in HAVE_A_COARSE_FACT]


def hiding_of(rules: Policy, subject: str) -> Hiding:
    usual = entity_type(subject.partition(".")[0]).treatment
    when = When.FIRST if rules.hides(subject, triggered=False) else When.TRIGGERED
    hiding = Hiding(when, usual if usual in MANNERS else Treatment.PLACEHOLDER).treated(rules.treatment(subject))
    return hiding._replace(how=Treatment.PLACEHOLDER) if subject == PLACEHOLDER_ONLY else hiding


def as_settings(types: Mapping[str, Mapping[str, Hiding]]) -> tuple[dict[str, Treatment], frozenset[str]]:
    """The shortest `treatments` and `from_first_message` that hide each type's subjects in these ways."""
    treatments: dict[str, Treatment] = {}
    early: set[str] = set()
    for name, subjects in types.items():
        finest = subjects[subject_of(name)].treatment
        if finest is not entity_type(name).treatment:
            treatments[name] = finest
        following = Policy(treatments={name: finest})
        for subject, hiding in subjects.items():
            if hiding.treatment is not hiding_of(following, subject).treatment:
                treatments[subject] = hiding.treatment
        first = {subject for subject, hiding in subjects.items() if hiding.when is When.FIRST}
        early |= {name} if first == subjects.keys() else first
    return treatments, frozenset(early)


def when_in_effect(rules: Policy, subject: str) -> When:
    """At a threshold of 0, a session is triggered by its first message."""
    when = hiding_of(rules, subject).when
    return When.FIRST if when is When.TRIGGERED and rules.threshold == 0 else when


def labels_by_when(rules: Policy, labels: Iterable[tuple[str, str]]) -> dict[When, list[str]]:
    grouped: dict[When, list[str]] = {when: [] for when in When}
    for subject, label in labels:
        grouped[when_in_effect(rules, subject)].append(label)
    return grouped


def summary_of(rules: Policy) -> dict[str, Any]:
    grouped = labels_by_when(rules, HEADLINES.items())
    return {
        "lead": f"Names: {OUTCOMES[when_in_effect(rules, 'PERSON')].lower()}",
        "lines": [
            {"when": when.value, "outcome": OUTCOMES[when], "what": ", ".join(labels)}
            for when, labels in grouped.items()
            if labels
        ],
    }
