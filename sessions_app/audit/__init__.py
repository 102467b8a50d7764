"""The chained record of who did what."""

from sessions_app.audit.recording import Action, lock, record, record_each

__all__ = ["Action", "lock", "record", "record_each"]
