"""Django's database sessions, stored under a hash of their cookie, so that a copy of the database signs nobody in."""

import hashlib
from typing import Any

from django.contrib.auth import SESSION_KEY, get_user
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from sessions_app.core.sign_in_rules import still_counts


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        """Every page and socket learns its user from here."""
        sign_in = super().load()
        if still_counts(sign_in):
            return sign_in
        self.delete()
        self._session_key = None
        return {}

    def _get_session_from_db(self) -> Any:
        row = self.model.objects.filter(
            session_key=stored_key(self.session_key), expire_date__gt=timezone.now()
        ).first()
        if row is None:
            self._session_key = None
        return row

    def exists(self, session_key: str) -> bool:
        return super().exists(stored_key(session_key))

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        row = super().create_model_instance(data)
        row.session_key = stored_key(row.session_key)
        return row

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            super().delete(stored_key(key))


def stored_key(session_key: str | None) -> str:
    return hashlib.sha256((session_key or "").encode(errors="replace")).hexdigest()[:40]


def end_sign_ins(user: User, *, but: str | None = None) -> None:
    store, rows = SessionStore(), Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [row.pk for row in rows if store.decode(row.session_data).get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).exclude(pk=stored_key(but)).delete()


def signed_in_user(session_cookie: str | None) -> User | AnonymousUser:
    """Who holds this cookie now. A socket's own copy of the login would outlive a logout."""
    request = HttpRequest()
    request.session = SessionStore(session_cookie)
    return get_user(request)
