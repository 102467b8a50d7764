from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.accounts.actions import recheck_sockets
from sessions_app.models import Team


@transaction.atomic
def save_team(actor: User, team: Team, members: Iterable[User]) -> None:
    was_retired = Team.objects.filter(pk=team.pk, is_retired=True).exists()
    old_group = Team.objects.filter(pk=team.pk).values_list("sign_on_group", flat=True).first() or ""
    team.save()
    before, after = set(team.members.all()), set(members)
    team.members.set(after)
    added, removed = (sorted(user.username for user in users) for users in (after - before, before - after))
    retirement = {"retired": team.is_retired} if team.is_retired != was_retired else {}
    group = {"sign_on_group": team.sign_on_group} if team.sign_on_group != old_group else {}
    audit.record(
        audit.Action.TEAM_SAVED, actor, None, team=team.name, added=added, removed=removed, **retirement, **group
    )
    for user in before if team.is_retired else before - after:
        recheck_sockets(user)
    for officer in User.objects.filter(team_limit__teams=team) if retirement else ():
        recheck_sockets(officer)
