from django import forms

from engine import Band
from sessions_app.core.filters import ANY, PeriodFilters
from sessions_app.models import ChatSession, Policy, Team
from sessions_app.oversight.selectors import ORDERS

YES_OR_NO = [ANY, ("yes", "Yes"), ("no", "No")]


class SessionFilters(PeriodFilters):
    agent = forms.CharField(required=False, max_length=150, widget=forms.TextInput({"placeholder": "Username"}))
    team = forms.ModelChoiceField(Team.objects.all(), required=False, empty_label="Any")
    policy = forms.ModelChoiceField(Policy.objects.all(), required=False, empty_label="Any")
    way_in = forms.ChoiceField(required=False, choices=[ANY, *ChatSession.WayIn.choices])
    band = forms.ChoiceField(required=False, choices=[ANY, *((band, band) for band in Band)])
    triggered = forms.ChoiceField(required=False, choices=YES_OR_NO)
    blocks = forms.ChoiceField(required=False, choices=YES_OR_NO)
    review = forms.ChoiceField(required=False, choices=[ANY, *ChatSession.Review.choices])
    held = forms.ChoiceField(label="Legal hold", required=False, choices=YES_OR_NO)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name,) * 2 for name in ORDERS for sign in ("", "-")], widget=forms.HiddenInput
    )

    @property
    def lists_every_hold(self) -> bool:
        """A hold outlasts the usual period, so only From and To narrow a list of them."""
        return self.asked.get("held") == "yes" and not (self.asked.get("start") or self.asked.get("end"))
