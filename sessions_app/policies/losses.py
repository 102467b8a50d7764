"""What a save would take away, so that the admin is asked first."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from django.template.defaultfilters import pluralize

from engine.text import key_of
from sessions_app.models import Policy
from sessions_app.policies.selectors import Draft, past_retention


@dataclass(frozen=True, repr=False)
class Losses:
    hidden_terms: Sequence[str] = ()
    allowed_terms: Sequence[str] = ()
    # Set if sessions would be kept for less long.
    days: int | None = None
    sessions: int = 0
    held: int = 0

    def __bool__(self) -> bool:
        return bool(self.hidden_terms or self.allowed_terms or self.days)

    @property
    def agreement(self) -> str:
        """A yes holds for these losses and no others. The count is left out, since it grows by the minute."""
        return sha256(json.dumps([self.hidden_terms, self.allowed_terms, self.days]).encode()).hexdigest()

    def in_counts(self) -> Iterator[str]:
        for terms, which in ((self.hidden_terms, "always"), (self.allowed_terms, "never")):
            if terms:
                yield f"{len(terms):,} term{pluralize(terms)} {which} hidden"


def losses_of(policy: Policy | None, draft: Draft) -> Losses:
    if policy is None:
        return Losses()
    old, new, days = policy.rules, draft.rules, draft.retention_days
    terms = _missing(old.always_hidden, new.always_hidden), _missing(old.never_hidden, new.never_hidden)
    if days is None or (policy.retention_days and policy.retention_days <= days):
        return Losses(*terms)
    due = past_retention(policy, days)
    return Losses(*terms, days, due.filter(on_hold=False).count(), due.filter(on_hold=True).count())


def _missing(before: Sequence[str], after: Sequence[str]) -> list[str]:
    kept = set(map(key_of, after))
    return [term for term in before if key_of(term) not in kept]
