"""Counting each value that a provider received in clear, once for its session."""

from collections import Counter
from collections.abc import Mapping

from sessions_app.models import ChatSession
from sessions_app.pipeline import tallies


def note_sent_in_clear(session: ChatSession, values: Mapping[str, str]) -> None:
    """Call it while the session is `changing`, after an audit row."""
    new = {key: kind for key, kind in values.items() if key not in session.sent_in_clear}
    session.sent_in_clear |= new
    tallies.count_today(tallies.Metric.SENT_IN_CLEAR, Counter(new.values()))
