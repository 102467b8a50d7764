"""Saving a policy. Every worker reads it afresh for each message, so a save applies at once."""

from django.contrib.auth.models import User
from django.db import transaction

from engine.detection import find_blocked
from engine.entities import entity_type
from sessions_app.actions import audit
from sessions_app.errors import Refused
from sessions_app.models import Policy
from sessions_app.selectors.policies import Draft, difference

LONGEST_NAME = 80


class Outdated(Refused):
    """Somebody else saved the policy since this draft was begun."""


@transaction.atomic
def save_policy(
    author: User | None, policy_id: int | None, draft: Draft, based_on: int = 0, remark: str = ""
) -> Policy:
    """`based_on` is the number of the version that the author was looking at."""
    check_draft(draft, policy_id)
    # All of them, because only one may be the default.
    policies = Policy.objects.select_for_update().order_by("pk").in_bulk()
    policy = policies[policy_id] if policy_id else Policy.objects.create(name=draft.name)
    if policy_id and policy.current.number != based_on:
        raise Outdated(
            f"Version {policy.current.number} was saved in the meantime. Check the versions, then save again."
        )
    if (draft.is_default or policy.is_default) and draft.teams:
        raise Refused("The default policy must be open to everybody. Untick the teams, or make another the default.")

    changed = [change.setting for change in difference(policy.current, draft)] if policy_id else []
    if draft.rules.always_hidden != policy.hidden_terms:
        policy.hidden_terms = draft.rules.always_hidden
        changed.append("Terms always hidden")
    if draft.is_default and not policy.is_default:
        Policy.objects.filter(is_default=True).update(is_default=False)
        policy.is_default = True
        changed.append("Made the default")
    policy.name, policy.provider = draft.name, draft.provider
    policy.save()
    policy.teams.set(draft.teams)
    version = policy.versions.create(
        number=based_on + 1, rules=draft.rules.to_dict(), setup=draft.setup, author=author, remark=remark
    )
    audit.record(audit.Action.POLICY_SAVED, author, policy=policy.name, version=version.number, changed=changed)
    return Policy.objects.get(pk=policy.pk)


def check_draft(draft: Draft, policy_id: int | None) -> None:
    if not 0 < len(draft.name) <= LONGEST_NAME or not draft.name.isprintable():
        raise Refused(f"A policy needs a name of up to {LONGEST_NAME} characters.")
    if Policy.objects.filter(name__iexact=draft.name).exclude(pk=policy_id or 0).exists():
        raise Refused(f"Another policy is called {draft.name}.")
    rules = draft.rules
    texts = {
        "The system prompt": rules.system_prompt,
        **{f"Term {number} of those never hidden": term for number, term in enumerate(rules.never_hidden, 1)},
        **{f"Term {number} of those always hidden": term for number, term in enumerate(rules.always_hidden, 1)},
    }
    for place, text in texts.items():
        for found in find_blocked(text):
            label = entity_type(found.entity_type).label
            raise Refused(f"{place} holds a value that is always blocked ({label}), and may be stored nowhere.")
    if {term.casefold() for term in rules.never_hidden} & {term.casefold() for term in rules.always_hidden}:
        raise Refused("A term is in both lists. It cannot be always hidden and never hidden.")


def record_hidden_terms_viewed(user: User, policy: Policy) -> None:
    if policy.sealed_hidden_terms is not None:
        audit.record(audit.Action.HIDDEN_TERMS_VIEWED, user, policy=policy.name)
