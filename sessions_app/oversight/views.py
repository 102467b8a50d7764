from dataclasses import asdict

from django.http import HttpResponse
from django.shortcuts import render

from sessions_app.core.access import SignedInRequest, for_overseers
from sessions_app.core.paging import capped_count, page_of
from sessions_app.oversight import selectors
from sessions_app.oversight.alerts import selectors as alerts
from sessions_app.oversight.figures import charts, protection
from sessions_app.oversight.filters import QueueFilters, SessionFilters

ALERTS_ON_OVERVIEW = 3
SESSIONS_TO_LOOK_AT = 5
PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days"}


@for_overseers
def overview(request: SignedInRequest) -> HttpResponse:
    user, filters = request.user, SessionFilters(request.GET, request.user)
    period, sort = filters.asked["period"], filters.asked.get("sort") or "-activity"
    figures, open_alerts = charts(user, period), alerts.open_alerts(user)
    sessions = selectors.find_sessions(user, None if filters.lists_every_hold else period, filters.asked, sort)
    kept_in, to_look_at = protection(user, period), selectors.review_queue(user, only_identifying=True)
    filters.offer_types(figures["clear"].types)
    context = {
        "protection": kept_in,
        "to_look_at": to_look_at[:SESSIONS_TO_LOOK_AT],
        "to_look_at_count": capped_count(to_look_at),
        "is_catching_up": selectors.still_estimated(user).exists(),
        "filters": filters,
        "period": period,
        "periods": [(days, words, period == period.last(days)) for days, words in PERIODS.items()],
        "sort": sort,
        "charts": figures,
        "chart_data": {name: asdict(chart) for name, chart in (figures | {"trend": kept_in.trend}).items()},
        "page": page_of(sessions, filters.page_number),
        "alerts": open_alerts[:ALERTS_ON_OVERVIEW],
        "alert_count": capped_count(open_alerts),
        "queue_count": capped_count(selectors.review_queue(user)),
    }
    return render(request, "oversight/overview.html", context)


@for_overseers
def queue(request: SignedInRequest) -> HttpResponse:
    filters = QueueFilters(request.GET)
    only_identifying = filters.asked["identifying"]
    page = page_of(selectors.review_queue(request.user, only_identifying=only_identifying), filters.page_number)
    return render(request, "oversight/queue.html", {"page": page, "only_identifying": only_identifying})
