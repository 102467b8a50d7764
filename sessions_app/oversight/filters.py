from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import QueryDict

from engine import ENTITY_TYPES, Band, entity_type
from sessions_app.core.access import overseen_teams
from sessions_app.core.filters import ANY, Filters, PeriodFilters
from sessions_app.models import ChatSession, Policy, Team
from sessions_app.oversight.selectors import ORDERS

YES_OR_NO = [ANY, ("yes", "Yes"), ("no", "No")]
BANDS = [ANY, *((band, band) for band in Band)]


class QueueFilters(Filters):
    identifying = forms.BooleanField(required=False)


class SessionFilters(PeriodFilters):
    exposure = forms.ChoiceField(required=False, choices=BANDS)
    identifying = forms.ChoiceField(label="Identifying value left", required=False, choices=YES_OR_NO)
    # Not a fixed choice: a policy may have had a type of any name.
    sent = forms.RegexField(
        r"^[A-Za-z][A-Za-z0-9_]*$",
        label="Sent in clear",
        required=False,
        max_length=80,
        widget=forms.Select,
        error_messages={"invalid": "That is not the name of a type."},
    )
    agent = forms.CharField(required=False, max_length=150, widget=forms.TextInput({"placeholder": "Username"}))
    team = forms.ModelChoiceField(Team.objects.all(), required=False, empty_label="Any")
    policy = forms.ModelChoiceField(Policy.objects.all(), required=False, empty_label="Any")
    way_in = forms.ChoiceField(required=False, choices=[ANY, *ChatSession.WayIn.choices])
    band = forms.ChoiceField(label="CPE", required=False, choices=BANDS)
    triggered = forms.ChoiceField(required=False, choices=YES_OR_NO)
    blocks = forms.ChoiceField(required=False, choices=YES_OR_NO)
    review = forms.ChoiceField(required=False, choices=[ANY, *ChatSession.Review.choices])
    held = forms.ChoiceField(label="Legal hold", required=False, choices=YES_OR_NO)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name,) * 2 for name in ORDERS for sign in ("", "-")], widget=forms.HiddenInput
    )

    def __init__(self, query: QueryDict, user: User) -> None:
        super().__init__(query)
        if (teams := overseen_teams(user)) is not None:
            fields = cast(dict[str, Any], self.fields)
            fields["team"].queryset = Team.objects.filter(pk__in=teams)
            fields["policy"].queryset = Policy.objects.filter(Q(teams=None) | Q(teams__in=teams)).distinct()
        self.offer_types(())

    def offer_types(self, others: Iterable[str]) -> None:
        """Beside the built-in ones, and the one asked for."""
        names = {*ENTITY_TYPES, *others, self.asked.get("sent")}
        choices = ((name, entity_type(name).label) for name in names if name)
        self.fields["sent"].widget.choices = [ANY, *sorted(choices, key=lambda choice: choice[1].casefold())]

    @property
    def lists_every_hold(self) -> bool:
        """A hold outlasts the usual period, so only From and To narrow a list of them."""
        return self.asked.get("held") == "yes" and not (self.asked.get("start") or self.asked.get("end"))
