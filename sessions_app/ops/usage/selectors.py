"""A period's usage, from the daily rows. No request or session is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User

from sessions_app.core.access import in_overseen_teams
from sessions_app.core.periods import Period
from sessions_app.models import Connection, DailyUsage, Policy, Price, Team
from sessions_app.providers import Kind
from sessions_app.providers.config import builtin_model
from sessions_app.providers.selectors import default_config


@dataclass
class Figures:
    requests: int = 0
    errors: int = 0
    uncounted: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    timed: int = 0
    total_delay_ms: int = 0
    longest_delay_ms: int = 0
    # By currency.
    costs: dict[str, Decimal] = field(default_factory=dict)
    unpriced: int = 0

    def add(self, row: DailyUsage, price: Price | None) -> None:
        self.requests += row.requests
        self.errors += row.requests if row.failure else 0
        self.uncounted += row.uncounted
        self.prompt_tokens += row.prompt_tokens
        self.completion_tokens += row.completion_tokens
        self.timed += row.timed
        self.total_delay_ms += row.total_delay_ms
        self.longest_delay_ms = max(self.longest_delay_ms, row.longest_delay_ms)
        if price:
            self.costs[price.currency] = self.costs.get(price.currency, 0) + price.cost_of(row)
        else:
            self.unpriced += row.requests

    @property
    def error_percent(self) -> float:
        return 100 * self.errors / self.requests if self.requests else 0

    @property
    def mean_delay_ms(self) -> int | None:
        return round(self.total_delay_ms / self.timed) if self.timed else None

    @property
    def cost(self) -> str:
        """Currencies are never converted. Empty without a price."""
        return " + ".join(f"{_amount(cost)} {currency}" for currency, cost in sorted(self.costs.items()))


def usage_in(user: User, period: Period, team: Team | None = None, policy: Policy | None = None) -> dict[str, Any]:
    rows = DailyUsage.objects.filter(in_overseen_teams(user), day__range=(period.start, period.end))
    rows = rows.filter(**{name: chosen for name, chosen in (("team", team), ("policy", policy)) if chosen})
    teams, policies, prices = Team.objects.in_bulk(), Policy.objects.only("name").in_bulk(), _Prices()

    total, failures = Figures(), Counter[tuple[str, str, str]]()
    by: dict[str, dict[Any, Figures]] = defaultdict(lambda: defaultdict(Figures))
    for row in rows:
        price = prices.for_row(row)
        total.add(row, price)
        by["teams"][teams.get(row.team_id)].add(row, price)
        by["policies"][policies.get(row.policy_id)].add(row, price)
        by["providers"][row.provider, row.model].add(row, price)
        by["days"][row.day].add(row, price)
        if row.failure:
            failures[row.provider, row.model, row.failure] += row.requests
    return {
        "total": total,
        **{name: _busiest_first(by[name].items()) for name in ("teams", "policies", "providers")},
        "days": sorted(by["days"].items(), reverse=True),
        "failures": [(*cause, count) for cause, count in failures.most_common()],
    }


def known_providers_and_models() -> tuple[set[str], set[str]]:
    """Those that are set up, and those that requests have gone to, as the ledger names them."""
    pairs = set(DailyUsage.objects.values_list("provider", "model").distinct())
    for name, kind, model in Connection.objects.values_list("name", "kind", "model"):
        pairs.add((name, builtin_model(model) if kind == Kind.BUILTIN else model))
    return {provider for provider, _ in pairs}, {default_config().model, *(model for _, model in pairs)}


class _Prices:
    def __init__(self) -> None:
        self._by_model: dict[str, list[Price]] = defaultdict(list)
        # A provider's own price goes before the one for any provider, and a newer before an older.
        for price in sorted(Price.objects.all(), key=lambda it: (it.provider, it.since or date.min), reverse=True):
            self._by_model[price.model].append(price)

    def for_row(self, row: DailyUsage) -> Price | None:
        offered = (price for price in self._by_model[row.model] if price.provider in ("", row.provider))
        return next((price for price in offered if (price.since or date.min) <= row.day), None)


def _busiest_first(groups: Iterable[tuple[Any, Figures]]) -> list[tuple[Any, Figures]]:
    return sorted(groups, key=lambda group: (-group[1].requests, str(group[0])))


def _amount(cost: Decimal) -> str:
    return "under 0.01" if 0 < cost < Decimal("0.01") else f"{cost:,.2f}"
