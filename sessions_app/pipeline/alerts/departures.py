"""Alerts about what reached a provider in clear."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Min
from django.template.defaultfilters import floatformat

from engine import Band, Conversation, band_of
from engine.text import key_of
from sessions_app.core import events
from sessions_app.models import Alert, ChatSession
from sessions_app.models.ledger import ProviderRequest
from sessions_app.pipeline.alerts.raising import labels, raise_alert
from sessions_app.pipeline.news import News

CAUSES = {
    "found_late": "Found too late",
    "shared": "Shared by the agent",
    "lifted": "Marked as not personal by the agent",
    "other": "Sent in clear",
}


def check_what_left(session: ChatSession, news: News) -> None:
    """A value is news once, so it raises one alert however many requests carry it."""
    if keys := _against_the_policy(session, news):
        causes = {key: _cause(key, news) for key in keys}
        by_cause = {cause: [news.values[key] for key in keys if causes[key] == cause] for cause in CAUSES}
        detail = " ".join(f"{CAUSES[cause]}: {_counted(types)}." for cause, types in by_cause.items() if types)
        facts = {"types": Counter(news.values[key] for key in keys), "causes": Counter(causes.values())}
        raise_alert(Alert.Kind.IDENTIFYING_LEFT, session, detail, facts, **_about(session, news, keys))
    if _is_high(session.exposure, session.identifying_left) and not _is_high(
        news.exposure_before, news.identifying_before
    ):
        types = Counter(session.sent_in_clear.values())
        detail = f"Exposure is {floatformat(session.exposure, 2)}. Sent in clear: {_counted(types.elements())}."
        figures = {"exposure": session.exposure, "identifying": session.identifying_left, "types": types}
        raise_alert(Alert.Kind.HIGH_EXPOSURE, session, detail, figures, **_about(session, news, news.values))


def take_back(session: ChatSession, request: ProviderRequest, stayed: Mapping[str, int]) -> None:
    """The request found no connection, so these types' values stayed in. An alert that anybody knows of says so."""
    for alert in session.alerts.filter(request=request):
        if alert.kind == Alert.Kind.HIGH_EXPOSURE:
            still_holds = _is_high(session.exposure, session.identifying_left)
        else:
            still_holds = bool(Counter(alert.facts["types"]) - Counter(stayed))
        if still_holds:
            continue
        alert.deliveries.filter(attempts=0).delete()
        this = Alert.objects.filter(pk=alert.pk)
        this.filter(acknowledged_by=None, deliveries=None).delete()
        detail = f"{alert.detail} That request then found no connection, so this did not leave."
        this.update(detail=detail, facts=alert.facts | {"taken_back": True})
        events.refresh_dashboard(alert.team_id)


def _about(session: ChatSession, news: News, keys: Iterable[str]) -> dict[str, object]:
    """It is about the agent too, if they chose to let one of these values go."""
    was_chosen = any(_cause(key, news) in ("shared", "lifted") for key in keys)
    return {"request": news.request, "user_id": session.owner_id if was_chosen else None}


def _is_high(exposure: float, identifying: int) -> bool:
    return identifying > 0 and band_of(exposure) in (Band.HIGH, Band.CRITICAL)


def _against_the_policy(session: ChatSession, news: News) -> list[str]:
    """Not what the policy keeps, nor what it let go before the trigger."""
    return [
        key
        for key in sorted(news.identifying)
        if _policy_hides(news.conversation, key, triggered=_left_triggered(session, news, key))
    ]


def _left_triggered(session: ChatSession, news: News, key: str) -> bool:
    if news.request or not session.triggered:
        return session.triggered
    first = session.requests.filter(turn__triggered=True).aggregate(first=Min("number"))["first"]
    return first is not None and news.last_requests[key] >= first


def _policy_hides(conversation: Conversation, key: str, *, triggered: bool) -> bool:
    policy, state = conversation.policy, conversation.state
    if not key.isdigit() or not (value := state.registry.values.get(int(key))):
        # Only a blocked value has no place in the registry.
        return True
    if key_of(value.value) in map(key_of, policy.always_hidden):
        return True
    if key_of(value.value) in map(key_of, policy.never_hidden):
        return False
    subjects = (value.subject, *state.also_found_as.get(value.value_id, ()))
    return any(policy.hides(subject, triggered=triggered) for subject in subjects)


def _cause(key: str, news: News) -> str:
    if news.request is None:
        return "found_late"
    if key in map(str, news.request.shared_values):
        return "shared"
    return "lifted" if key in map(str, news.conversation.state.lifted.values()) else "other"


def _counted(types: Iterable[str]) -> str:
    counts = Counter(labels([name]) for name in types)
    return ", ".join(label if count == 1 else f"{label} ({count})" for label, count in sorted(counts.items()))
