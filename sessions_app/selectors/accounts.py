from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest


def signed_in_user(session_cookie: str | None) -> User | AnonymousUser:
    """Who holds this cookie now. A socket's own copy of the login would outlive a logout."""
    request = HttpRequest()
    request.session = SessionStore(session_cookie)
    return get_user(request)
