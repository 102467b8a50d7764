from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sessions_app.core.access import SignedInRequest, for_overseers
from sessions_app.core.errors import Refused
from sessions_app.core.filters import Filters
from sessions_app.core.paging import PAGE_SIZE, page_of
from sessions_app.oversight.alerts import actions, selectors


@for_overseers
def alert_list(request: SignedInRequest) -> HttpResponse:
    page = page_of(selectors.open_alerts(request.user), Filters(request.GET).page_number)
    return render(request, "oversight/alerts.html", {"page": page})


@for_overseers
@require_POST
def acknowledge(request: SignedInRequest) -> HttpResponse:
    numbers = request.POST.get("alerts", "").split()
    if not 0 < len(numbers) <= PAGE_SIZE or not all(n.isdecimal() and len(n) < 19 for n in numbers):
        raise Refused(f"Give the numbers of up to {PAGE_SIZE} alerts.")
    actions.acknowledge(request.user, [int(number) for number in numbers])
    return JsonResponse({})
