"""The chained record of who did what."""

from sessions_app.audit.recording import Action, record

__all__ = ["Action", "record"]
