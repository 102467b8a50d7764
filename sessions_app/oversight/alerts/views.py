from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sessions_app.core.access import SignedInRequest, for_overseers
from sessions_app.core.errors import Refused
from sessions_app.core.filters import ANY, Filters
from sessions_app.core.paging import PAGE_SIZE, capped_count, page_of
from sessions_app.models import Alert
from sessions_app.oversight.alerts import actions, selectors


class AlertFilters(Filters):
    kind = forms.ChoiceField(required=False, choices=[ANY, *Alert.Kind.choices])


@for_overseers
def alert_list(request: SignedInRequest) -> HttpResponse:
    filters = AlertFilters(request.GET)
    alerts = selectors.open_alerts(request.user, kind := filters.asked.get("kind", ""))
    page = page_of(alerts, filters.page_number)
    context = {
        "filters": filters,
        "kind": kind,
        "page": page,
        "on_page": [alert.pk for alert in page.rows if not vars(alert)["is_for_another"]],
        "count": capped_count(selectors.to_acknowledge(request.user, kind)),
    }
    return render(request, "oversight/alerts.html", context)


@for_overseers
@require_POST
def acknowledge(request: SignedInRequest) -> HttpResponse:
    if "up_to" in request.POST:
        newest, kind = request.POST["up_to"], request.POST.get("kind", "")
        if not _is_number(newest) or kind not in ("", *Alert.Kind.values):
            raise Refused("Give the number of the newest alert to acknowledge, and a kind of alert or none.")
        return JsonResponse({"acknowledged": actions.acknowledge_up_to(request.user, int(newest), kind)})
    numbers = request.POST.get("alerts", "").split()
    if not 0 < len(numbers) <= PAGE_SIZE or not all(map(_is_number, numbers)):
        raise Refused(f"Give the numbers of up to {PAGE_SIZE} alerts.")
    return JsonResponse({"acknowledged": actions.acknowledge(request.user, [int(number) for number in numbers])})


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 19
