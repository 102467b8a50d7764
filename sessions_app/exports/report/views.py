from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from sessions_app.core.access import SignedInRequest, for_compliance
from sessions_app.core.errors import Refused
from sessions_app.core.filters import DEFAULT_DAYS, PeriodFilters
from sessions_app.core.job_views import started
from sessions_app.core.periods import Period
from sessions_app.exports.report.actions import start_report


class ReportForm(PeriodFilters):
    format = forms.ChoiceField(choices=[("html", "Printable page"), ("csv", "CSV"), ("json", "JSON")])


@for_compliance
def evidence(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        usual = Period.last(DEFAULT_DAYS)
        form = ReportForm(QueryDict(f"start={usual.start}&end={usual.end}&format=html"))
        return render(request, "exports/evidence.html", {"form": form})
    form = ReportForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    return started(start_report(request.user, form.asked["period"], form.asked["format"]))
