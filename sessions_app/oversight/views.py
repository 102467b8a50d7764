from dataclasses import asdict

from django.http import HttpResponse
from django.shortcuts import render

from sessions_app.core.access import SignedInRequest, for_overseers
from sessions_app.core.filters import Filters
from sessions_app.core.paging import capped_count, page_of
from sessions_app.oversight import selectors
from sessions_app.oversight.alerts import selectors as alerts
from sessions_app.oversight.figures import charts
from sessions_app.oversight.filters import SessionFilters

ALERTS_ON_OVERVIEW = 3
PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days"}


@for_overseers
def overview(request: SignedInRequest) -> HttpResponse:
    user, filters = request.user, SessionFilters(request.GET)
    period, sort = filters.asked["period"], filters.asked.get("sort") or "-activity"
    figures, open_alerts = charts(user, period), alerts.open_alerts(user)
    sessions = selectors.find_sessions(user, None if filters.lists_every_hold else period, filters.asked, sort)
    context = {
        "filters": filters,
        "period": period,
        "periods": [(days, words, period == period.last(days)) for days, words in PERIODS.items()],
        "sort": sort,
        "charts": figures,
        "chart_data": {name: asdict(chart) for name, chart in figures.items()},
        "page": page_of(sessions, filters.page_number),
        "alerts": open_alerts[:ALERTS_ON_OVERVIEW],
        "alert_count": capped_count(open_alerts),
        "queue_count": capped_count(selectors.review_queue(user)),
    }
    return render(request, "oversight/overview.html", context)


@for_overseers
def queue(request: SignedInRequest) -> HttpResponse:
    page = page_of(selectors.review_queue(request.user), Filters(request.GET).page_number)
    return render(request, "oversight/queue.html", {"page": page})
