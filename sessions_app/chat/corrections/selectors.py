"""What an agent may correct, and what agents keep correcting."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Max, QuerySet

from engine import entity_type, types_to_hide_as
from engine.text import PICTURED_NUMBER, key_of
from sessions_app.core.access import in_overseen_teams
from sessions_app.models import ChatSession, Correction, Policy
from sessions_app.pipeline.identities import digests

MOST_SHOWN = 200


def correction_options(session: ChatSession) -> dict[str, Any]:
    rules = session.policy.current.parsed
    types = [
        {"name": name, "label": entity_type(name).label, "blocked": name in rules.blocked_types}
        for name in types_to_hide_as(rules)
        if name != PICTURED_NUMBER
    ]
    return {"types": types, "may_lift": rules.allow_lifting}


def overseen_corrections(user: User) -> QuerySet[Correction]:
    return Correction.objects.filter(in_overseen_teams(user, "session__team"))


def recurring_corrections(user: User) -> list[dict[str, Any]]:
    """One row for each value and kind, those of the most sessions first. `latest` is a correction's id."""
    corrections = overseen_corrections(user)
    groups = corrections.values("digest", "kind").annotate(
        count=Count("pk"), sessions=Count("session", distinct=True), latest=Max("pk"), at=Max("created_at")
    )
    shown = list(groups.order_by("-sessions", "-count", "-latest")[:MOST_SHOWN])
    labels = defaultdict(set)
    typed = corrections.filter(digest__in=[group["digest"] for group in shown])
    for kind, digest, name in typed.values_list("kind", "digest", "entity_type").distinct():
        labels[kind, digest].add(entity_type(name).label)
    listed = _policies_by_term()
    return [
        {
            **group,
            "label": ", ".join(sorted(labels[group["kind"], group["digest"]])),
            "words": Correction.Kind(group["kind"]).label,
            "policies": listed.get((group["kind"], group["digest"]), []),
        }
        for group in shown
    ]


def correction_digests(texts: Iterable[str]) -> list[str]:
    """One for each distinct value, however it is written."""
    return list(digests(f"correction {key_of(text)}" for text in texts).values())


def _policies_by_term() -> dict[tuple[str, str], list[str]]:
    """The names of the policies whose terms already do what a correction of that kind and digest did."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for policy in Policy.objects.order_by("name"):
        rules = policy.rules
        for kind, terms in (Correction.Kind.HIDDEN, rules.always_hidden), (Correction.Kind.LIFTED, rules.never_hidden):
            for digest in correction_digests(terms):
                names[kind, digest].append(policy.name)
    return names
