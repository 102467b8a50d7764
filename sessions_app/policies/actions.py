"""Saving a policy. Every worker reads it afresh for each message, so a save applies at once."""

from django.contrib.auth.models import User
from django.db import transaction

from engine import ALWAYS_BLOCKED, ENTITY_TYPES, entity_type
from engine.detection import find_blocked
from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.models import Policy
from sessions_app.policies.selectors import Draft, Rules, difference, is_name_taken, own_types
from sessions_app.policies.term_lists import MAX_TERM_LENGTH, MAX_TERMS

LONGEST_NAME = 80
LONGEST_REDACTION = 80
LONGEST_PROMPT = 20_000
LARGEST_FACTOR = 100
LARGEST_TRIGGER = 1_000_000
LONGEST_RETENTION = 36_500
MOST_PATTERNS = 100


class Outdated(Refused):
    """Somebody else saved the policy since this draft was begun."""


@transaction.atomic
def save_policy(
    author: User | None, policy_id: int | None, draft: Draft, based_on: int = 0, remark: str = ""
) -> Policy:
    """`based_on` is the number of the version that the author was looking at."""
    # All of them, because only one may be the default, or have a name.
    policies = Policy.objects.select_for_update(no_key=True).order_by("pk").in_bulk()
    check_draft(draft, policies[policy_id] if policy_id else None)
    policy = policies[policy_id] if policy_id else Policy.objects.create(name=draft.name)
    if policy_id and policy.current.number != based_on:
        raise Outdated(f"Version {policy.current.number} was saved in the meantime. Try again.")

    changed = [change.setting for change in difference(policy.current, draft)] if policy_id else []
    if policy_id:
        policy.current.keep_hidden_terms(policy.hidden_terms)
    elif draft.rules.always_hidden:
        changed.append("Terms always hidden")
    if draft.is_default and not policy.is_default:
        Policy.objects.filter(is_default=True).update(is_default=False)
        policy.is_default = True
        changed.append("Made the default")
    # Before the row is saved: a rename locks it against those who hold the audit lock.
    audit.record(audit.Action.POLICY_SAVED, author, policy=draft.name, version=based_on + 1, changed=changed)
    policy.name, policy.provider, policy.retention_days = draft.name, draft.provider, draft.retention_days
    policy.hidden_terms, policy.is_retired = draft.rules.always_hidden, draft.is_retired
    policy.save()
    policy.teams.set(draft.teams)
    policy.versions.create(
        number=based_on + 1, rules=draft.rules.to_dict(), setup=draft.setup, author=author, remark=remark
    )
    return Policy.objects.get(pk=policy.pk)


def check_draft(draft: Draft, policy: Policy | None) -> None:
    if not 0 < len(draft.name) <= LONGEST_NAME or not draft.name.isprintable():
        raise Refused(f"A policy needs a name of up to {LONGEST_NAME} characters.")
    if not (policy and policy.name == draft.name) and is_name_taken(draft.name, policy):
        raise Refused(f"Another policy is called {draft.name}. A name must differ in more than its case.")
    is_default = draft.is_default or (policy and policy.is_default)
    if is_default and draft.teams:
        raise Refused("The default policy must be open to everybody. Untick the teams, or make another the default.")
    if is_default and draft.is_retired:
        raise Refused("The default policy cannot be retired. Make another the default first.")
    check_rules(draft.rules)
    _check_terms(draft.rules)


def check_rules(rules: Rules) -> None:
    """An imported file has passed through no form, so the form's limits are held here too."""
    limits = [
        ("The number of distinct values that trigger", rules.distinct_values_trigger or 0, LARGEST_TRIGGER),
        ("Alpha", rules.alpha, LARGEST_FACTOR),
        ("A weight", max(rules.weights.values(), default=0), LARGEST_FACTOR),
        ("The length of a redaction", max(map(len, rules.redactions.values()), default=0), LONGEST_REDACTION),
        ("The length of the system prompt", len(rules.system_prompt), LONGEST_PROMPT),
        ("The number of patterns", len(rules.patterns), MOST_PATTERNS),
        ("The number of terms never hidden", len(rules.never_hidden), MAX_TERMS),
        ("The length of a term", max(map(len, rules.never_hidden), default=0), MAX_TERM_LENGTH),
    ]
    for what, amount, most in limits:
        if amount > most:
            raise Refused(f"{what} may be at most {most:,}.")
    ruled = (subject.partition(".")[0] for subject in (*rules.treatments, *rules.from_first_message))
    named = {*rules.weights, *ruled, *rules.redactions, *rules.trigger_alone}
    if unknown := named - {*ENTITY_TYPES, *own_types(rules)}:
        raise Refused(f"{min(unknown)} is neither a built-in type nor the type of a pattern.")
    for pattern in rules.patterns:
        if pattern.highest_score < rules.min_confidence and pattern.entity not in ALWAYS_BLOCKED:
            raise Refused(f"The pattern for {pattern.entity} scores below the minimum confidence, so it never counts.")
    _refuse_blocked_values(
        {"The system prompt": rules.system_prompt}
        | {f"The redaction for {entity_type(name).label}": wording for name, wording in rules.redactions.items()}
    )


def _check_terms(rules: Rules) -> None:
    texts = {
        **{f"Term {number} of those never hidden": term for number, term in enumerate(rules.never_hidden, 1)},
        **{f"Term {number} of those always hidden": term for number, term in enumerate(rules.always_hidden, 1)},
    }
    _refuse_blocked_values(texts)
    if {term.casefold() for term in rules.never_hidden} & {term.casefold() for term in rules.always_hidden}:
        raise Refused("A term is in both lists. It cannot be always hidden and never hidden.")


def _refuse_blocked_values(texts: dict[str, str]) -> None:
    for place, text in texts.items():
        for found in find_blocked(text):
            label = entity_type(found.entity_type).label
            raise Refused(f"{place} holds a value that is always blocked ({label}), and may be stored nowhere.")


def record_hidden_terms_viewed(user: User, policy: Policy) -> None:
    if policy.sealed_hidden_terms is not None:
        audit.record(audit.Action.HIDDEN_TERMS_VIEWED, user, policy=policy.name)
