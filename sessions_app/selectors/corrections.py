"""What an agent may correct, and what agents keep correcting."""

from typing import Any

from django.db.models import Count, Max

from engine.corrections import types_to_hide_as
from engine.entities import entity_type
from sessions_app.models import ChatSession, Correction

MOST_SHOWN = 200


def correction_options(session: ChatSession) -> dict[str, Any]:
    rules = session.policy.current.parsed
    types = [
        {"name": name, "label": entity_type(name).label, "blocked": name in rules.blocked_types}
        for name in types_to_hide_as(rules)
    ]
    return {"types": types, "may_lift": rules.allow_lifting}


def recurring_corrections() -> list[dict[str, Any]]:
    """One row for each value, kind and type, those of the most sessions first. `latest` is a correction's id."""
    groups = Correction.objects.values("digest", "kind", "entity_type").annotate(
        count=Count("pk"), sessions=Count("session", distinct=True), latest=Max("pk"), at=Max("created_at")
    )
    return [
        {**group, "label": entity_type(group["entity_type"]).label, "words": Correction.Kind(group["kind"]).label}
        for group in groups.order_by("-sessions", "-count", "-latest")[:MOST_SHOWN]
    ]
