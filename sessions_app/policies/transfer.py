"""A stored policy as a file, and a file as a draft."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from engine import dump_policy, read_policy_file
from sessions_app.core.errors import Refused
from sessions_app.models import Policy
from sessions_app.policies.actions import LONGEST_NAME, LONGEST_RETENTION
from sessions_app.policies.selectors import Draft, draft_of, is_name_taken


class Imported(NamedTuple):
    draft: Draft
    # In sentences, what the file could not bring.
    lacks: list[str]
    content: str


def export_policy(policy: Policy) -> bytes:
    setup = {"retention_days": policy.retention_days, "left_out": list(_left_out(policy))}
    return dump_policy(policy.name, policy.current.parsed, setup)


def import_policy(content: bytes, into: Policy | None, name: str) -> Imported:
    try:
        file = read_policy_file(content)
    except ValueError as error:
        raise Refused(str(error)) from None
    start = draft_of(into) if into else Draft(name or _free_name(file.name.strip()), file.policy)
    days, left_out = file.setup.get("retention_days", start.retention_days), file.setup.get("left_out", [])
    if days is not None and not (type(days) is int and 0 < days <= LONGEST_RETENTION):
        raise Refused(f"retention_days must be a whole number from 1 to {LONGEST_RETENTION:,}, or null.")
    if not isinstance(left_out, list) or not all(isinstance(item, str) for item in left_out):
        raise Refused("left_out must be a list of texts.")

    as_new = "The copy lacks such terms, uses the default provider, and is open to everybody."
    instead = f"{into} keeps its own." if into else as_new
    lacks = [f"A file holds no terms always hidden, provider or teams. {instead}"]
    if left_out:
        lacks.append(f"The original had {'; '.join(left_out)}.")
    if "retention_days" not in file.setup:
        instead = f"{into} keeps its own limit." if into else "The copy keeps them for good."
        lacks.append(f"This file does not say how long sessions are kept. {instead}")
    rules = replace(file.policy, always_hidden=start.rules.always_hidden)
    draft = replace(start, rules=rules, retention_days=days)
    return Imported(draft, lacks, dump_policy(file.name, file.policy, file.setup).decode())


def _left_out(policy: Policy) -> Iterator[str]:
    if terms := len(policy.hidden_terms):
        yield f"{terms:,} term{pluralize(terms)} always hidden"
    if policy.provider:
        yield "a provider of its own"
    if teams := policy.teams.count():
        yield f"a limit to {teams:,} team{pluralize(teams)}"


def _free_name(name: str) -> str:
    if not is_name_taken(name):
        return name
    endings = (f" (copy {number})" if number > 1 else " (copy)" for number in count(1))
    names = (name[: LONGEST_NAME - len(ending)] + ending for ending in endings)
    return next(each for each in names if not is_name_taken(each))
