from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, path

from sessions_app.core.access import in_overseen_teams
from sessions_app.core.admin import EditAdmin, EditForm, ForAdmins
from sessions_app.core.filters import DayField, PeriodFilters
from sessions_app.core.periods import Period
from sessions_app.models import Policy, Price, Team
from sessions_app.ops.usage.actions import delete_price, save_price
from sessions_app.ops.usage.counting import count_requests
from sessions_app.ops.usage.selectors import known_providers_and_models, usage_in

PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days"}


class UsageFilters(PeriodFilters):
    def __init__(self, query: QueryDict, user: User) -> None:
        super().__init__(query)
        teams = Team.objects.filter(in_overseen_teams(user, "pk"))
        for name, choices in (("team", teams), ("policy", Policy.objects.all())):
            widget = forms.Select({"class": "input"})
            self.fields[name] = forms.ModelChoiceField(
                choices, required=False, empty_label="Any", widget=widget, label=name.title()
            )


class UsageAdmin(ForAdmins, admin.ModelAdmin):  # type: ignore[type-arg]
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.page), name="sessions_app_dailyusage_changelist")]

    def page(self, request: Any) -> HttpResponse:
        filters = UsageFilters(request.GET, request.user)
        asked, is_behind = filters.asked, count_requests()
        period = asked["period"]
        context = usage_in(request.user, period, asked.get("team"), asked.get("policy")) | {
            "title": "Usage",
            "filters": filters,
            "period": period,
            "periods": [(days, words, Period.last(days) == period) for days, words in PERIODS.items()],
            "is_behind": is_behind,
        }
        return render(request, "ops/usage/page.html", context | self.admin_site.each_context(request))


class PriceForm(EditForm):
    model = forms.ChoiceField(help_text="The models that are set up, and those that have been used.")
    provider = forms.ChoiceField(required=False, help_text="Choose one only if this model's price differs by provider.")
    since = DayField(
        label="From",
        required=False,
        help_text="Leave it empty for all past usage too. When a price changes, add another with its first day.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        providers, models = known_providers_and_models()
        for name, known, unchosen in (("model", models, "Choose a model"), ("provider", providers, "Any")):
            names = sorted({*known, getattr(self.instance, name)} - {""})
            self.fields[name].choices = [("", unchosen), *zip(names, names, strict=True)]  # type: ignore[attr-defined]
        for name in ("prompt_price", "completion_price") if self.instance.pk else ():
            self.initial[name] = _plain(self.initial[name])

    def clean_currency(self) -> str:
        return str(self.cleaned_data["currency"]).upper()

    def clean(self) -> None:
        super().clean()
        key = {name: self.cleaned_data.get(name) for name in ("model", "provider", "since")}
        if not self.errors and (taken := self.rivals().filter(**key).exclude(pk=self.instance.pk).first()):
            raise forms.ValidationError(f"There is a price for {taken} already. Edit that, or choose another day.")


class PriceAdmin(EditAdmin):
    form = PriceForm
    fields = ("model", "provider", "prompt_price", "completion_price", "currency", "since")
    list_display = ("model", "at", "input", "output", "starts")

    @admin.display(description="Provider")
    def at(self, price: Price) -> str:
        return price.provider or "Any"

    @admin.display(description="A million input tokens")
    def input(self, price: Price) -> str:
        return f"{_plain(price.prompt_price)} {price.currency}"

    @admin.display(description="A million output tokens")
    def output(self, price: Price) -> str:
        return f"{_plain(price.completion_price)} {price.currency}"

    @admin.display(description="From")
    def starts(self, price: Price) -> str:
        return str(price.since or "The start")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def save_model(self, request: Any, obj: Price, form: Any, change: bool) -> None:
        save_price(request.user, obj)

    def delete_model(self, request: Any, obj: Price) -> None:
        delete_price(request.user, obj)


def _plain(amount: Decimal) -> str:
    return f"{amount.normalize():f}"
