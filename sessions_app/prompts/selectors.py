"""Saved prompts. Every query that gives their text derives the teams from the user."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from sessions_app.core.roles import roles_of
from sessions_app.models import SavedPrompt, Team

FOR_EVERYONE = Q(owner=None, team=None)


def usable_prompts(user: User) -> QuerySet[SavedPrompt]:
    return _prompts(Q(owner=user) | Q(team__in=Team.of(user.pk)) | FOR_EVERYONE)


def editable_prompts(user: User) -> QuerySet[SavedPrompt]:
    usable = usable_prompts(user)
    return usable if roles_of(user).admin else usable.exclude(FOR_EVERYONE)


def deletable_prompts(user: User) -> QuerySet[SavedPrompt]:
    """An admin may delete a prompt that they may not read, for instance after its owner has left."""
    return _prompts(Q()) if roles_of(user).admin else editable_prompts(user)


def in_order(prompts: Iterable[SavedPrompt]) -> list[SavedPrompt]:
    """One's own, each team's, then everyone's."""
    return sorted(prompts, key=lambda one: (not one.owner, not one.team, one.audience, one.wording.name.casefold()))


def menu_for(user: User) -> list[dict[str, object]]:
    """Without the texts, so that choosing one checks access again."""
    return [
        {
            "id": prompt.pk,
            "name": prompt.wording.name,
            "description": prompt.wording.description,
            "audience": "Mine" if prompt.owner else prompt.team.name if prompt.team else "Everyone",
        }
        for prompt in in_order(usable_prompts(user))
    ]


def _prompts(condition: Q) -> QuerySet[SavedPrompt]:
    return SavedPrompt.objects.filter(condition).select_related("owner", "team")
