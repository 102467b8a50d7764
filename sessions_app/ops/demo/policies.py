"""The presets that the stories are told under, whatever policies the installation has."""

from engine import PRESETS
from sessions_app.models import Policy, Team
from sessions_app.ops.demo.staff import TEAMS
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import Draft


def preset_policies() -> dict[str, Policy]:
    """By preset. One that is missing or was changed is added for the demo's teams, and no policy is altered."""
    stored = {policy.name.casefold(): policy for policy in Policy.objects.all()}
    teams = list(Team.objects.filter(name__in=TEAMS))
    policies = {}
    for name, rules in PRESETS.items():
        policy = stored.get(name.casefold())
        if not policy or policy.is_retired or policy.rules != rules or policy.teams.exists():
            policy = save_policy(None, None, Draft(f"{name} (demo)", rules, teams=teams))
        policies[name] = policy
    return policies
