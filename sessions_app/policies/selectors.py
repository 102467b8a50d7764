"""Policies as an admin drafts and compares them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Expression, Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

import engine
from engine import ENTITY_TYPES, Treatment, TriggerReason, entity_type
from sessions_app.core.errors import Refused
from sessions_app.core.names import namesake
from sessions_app.core.roles import roles_of
from sessions_app.models import ChatSession, Connection, Policy, PolicyVersion, Team, Turn
from sessions_app.policies.hiding import hiding_of, subjects_of

Rules = engine.Policy


@dataclass(frozen=True)
class Draft:
    name: str
    rules: Rules
    provider: Connection | None = None
    teams: Sequence[Team] = ()
    is_default: bool = False
    retention_days: int | None = None
    is_retired: bool = False

    @property
    def setup(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "provider": self.provider and [self.provider.pk, self.provider.name],
            "retention_days": self.retention_days,
            "is_retired": self.is_retired,
            "teams": [[team.pk, team.name] for team in self.teams],
        }


class Change(NamedTuple):
    setting: str
    before: str
    after: str


def stored_policies() -> list[Policy]:
    """The default first. There are none before the first start."""
    return list(Policy.objects.all()) if Policy._meta.db_table in connection.introspection.table_names() else []


def draft_of(policy: Policy) -> Draft:
    teams = list(policy.teams.all())
    return Draft(
        policy.name, policy.rules, policy.provider, teams, policy.is_default, policy.retention_days, policy.is_retired
    )


def is_name_taken(name: str, but_for: Policy | None = None) -> bool:
    others = Policy.objects.exclude(pk=but_for.pk if but_for else 0).values_list("name", flat=True)
    return namesake(name, others) is not None


def past_retention(policy: Policy, days: int) -> QuerySet[ChatSession]:
    """Held ones too."""
    return policy.sessions.filter(updated_at__lt=timezone.now() - timedelta(days), erased_at=None, is_test=False)


def draft_from(version: PolicyVersion) -> Draft:
    provider, teams = version.setup["provider"], version.setup["teams"]
    stored = Connection.objects.filter(pk=provider[0]).first() if provider else None
    if provider and not stored:
        raise Refused(f"Version {version.number} used the provider {provider[1]}, which has been deleted.")
    members = list(Team.objects.filter(pk__in=[pk for pk, _ in teams]))
    if len(members) != len(teams):
        raise Refused(f"Version {version.number} names a team that has been deleted.")
    terms = version.policy.hidden_terms if version.hidden_terms is None else version.hidden_terms
    return replace(
        draft_of(version.policy),
        rules=replace(version.parsed, always_hidden=tuple(terms)),
        name=version.setup["name"],
        provider=stored,
        teams=members,
        retention_days=version.setup["retention_days"],
    )


def own_types(rules: Rules) -> list[str]:
    return [name for name in dict.fromkeys(pattern.entity for pattern in rules.patterns) if name not in ENTITY_TYPES]


def difference(before: PolicyVersion | Draft, after: PolicyVersion | Draft) -> list[Change]:
    old, new = (
        _in_words(side.rules if isinstance(side, Draft) else side.parsed, side.setup) for side in (before, after)
    )
    changes = (Change(setting, old.get(setting, ""), new.get(setting, "")) for setting in old | new)
    terms = (side.rules.always_hidden if isinstance(side, Draft) else side.hidden_terms for side in (before, after))
    return [change for change in changes if change.before != change.after] + _of_hidden_terms(*terms)


def _of_hidden_terms(old: Sequence[str] | None, new: Sequence[str] | None) -> list[Change]:
    """In counts, since showing the terms is audited."""
    if old is None or new is None or set(old) == set(new):
        return []
    before, after = (f"{len(terms):,} term{pluralize(terms)}" for terms in (old, new))
    added, removed = len(set(new) - set(old)), len(set(old) - set(new))
    return [Change("Terms always hidden", before, f"{after}: {added:,} added, {removed:,} removed")]


def history(policy: Policy) -> list[tuple[PolicyVersion, list[Change]]]:
    """Newest first, each with what it changed."""
    versions = list(policy.versions.select_related("author").order_by("number"))
    pairs = zip(versions[:1] + versions, versions, strict=False)
    return [(version, difference(earlier, version)) for earlier, version in pairs][::-1]


def _in_words(rules: Rules, setup: dict[str, Any]) -> dict[str, str]:
    words = {
        "Name": setup["name"],
        "Provider": setup["provider"][1] if setup["provider"] else "The default",
        "Teams": ", ".join(name for _, name in setup["teams"]) or "Everybody",
        "Days that a session is kept": str(setup["retention_days"] or "No limit"),
        "Retired": "Yes" if setup.get("is_retired") else "No",
        "Threshold": str(float(rules.threshold)),
        "Alpha": str(float(rules.alpha)),
        "Distinct values that trigger": str(rules.distinct_values_trigger or "Off"),
        "Types that trigger alone": ", ".join(sorted(entity_type(name).label for name in rules.trigger_alone)),
        "Minimum confidence": str(float(rules.min_confidence)),
        "A blocked value": "Refuses the message" if rules.refuse_blocked else "Is redacted",
        "A language that CAMP does not read": "Refuses the message" if rules.refuse_unread_languages else "Is marked",
        "A CRITICAL score": "Raises an alert" if rules.alert_on_critical else "Raises no alert",
        "Agents may lift a detection": "Yes" if rules.allow_lifting else "No",
        "Agents may share a value": "Yes" if rules.allow_sharing else "No",
        "System prompt": rules.system_prompt,
        "Terms never hidden": "\n".join(rules.never_hidden),
    }
    for name in dict.fromkeys([*ENTITY_TYPES, *own_types(rules)]):
        label = entity_type(name).label if name in ENTITY_TYPES else name
        words[f"{label}: weight"] = str(float(rules.weight(name)))
        for subject, of_grain in subjects_of(name).items():
            words[f"{label if subject == name else of_grain}: treatment"] = str(hiding_of(rules, subject))
        if rules.treatment(name) is Treatment.BLOCK:
            words[f"{label}: redaction"] = rules.redaction(name)
    for pattern in rules.patterns:
        lists = {"context": pattern.context, "matches": pattern.must_match, "does not match": pattern.must_not_match}
        facts = [f"{pattern.pattern} (score {float(pattern.score)})"]
        facts += [f"{heading}: {', '.join(items)}" for heading, items in lists.items() if items]
        setting = f"Pattern for {pattern.entity}"
        words[setting] = "\n".join(filter(None, [words.get(setting), *facts]))
    return words


def usable_policies(user: User) -> QuerySet[Policy]:
    """For a new session."""
    return policies_open_to(user.pk).filter(is_retired=False) if roles_of(user).support else Policy.objects.none()


def policies_open_to(user_id: int | Expression) -> QuerySet[Policy]:
    return Policy.objects.filter(Q(teams=None) | Q(teams__in=Team.of(user_id))).distinct()


TRIGGER_REASONS: dict[TriggerReason | None, str] = {
    TriggerReason.THRESHOLD: "The score reached this policy's threshold.",
    TriggerReason.DISTINCT_VALUES: "This conversation holds many different personal details.",
    TriggerReason.TYPE_ALONE: "This conversation holds a detail that identifies someone by itself.",
    TriggerReason.BY_HAND: "It was turned on by hand.",
}


def trigger_in_words(reason: TriggerReason | None, turn: Turn) -> str:
    if reason is TriggerReason.THRESHOLD and turn.policy_version.parsed.threshold == 0:
        return "This policy protects from the first message."
    return TRIGGER_REASONS[reason]
