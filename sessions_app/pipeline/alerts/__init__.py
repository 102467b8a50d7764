"""What needs a person. Each check raises its alert once for a cause, with the alert's deliveries."""

from sessions_app.pipeline.alerts.departures import check_what_left, take_back
from sessions_app.pipeline.alerts.habits import check_reveals, check_shares
from sessions_app.pipeline.alerts.turns import check_band, check_languages, check_reply, report_last_check

__all__ = [
    "check_band",
    "check_languages",
    "check_reply",
    "check_reveals",
    "check_shares",
    "check_what_left",
    "report_last_check",
    "take_back",
]
