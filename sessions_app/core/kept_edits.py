"""An edit form posted after its sign-in has ended is kept, and comes back unsaved when its author opens it again."""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.datastructures import MultiValueDict
from django.utils.deprecation import MiddlewareMixin
from django.views import csrf

from sessions_app.core import edits, submissions
from sessions_app.core.form_notes import Note

COOKIE = "kept_edits"
KEPT_FOR = timedelta(hours=12)


class KeptEdits(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if request.method == "POST" and not request.user.is_authenticated:
            return _keep(request)
        if request.method == "GET" and COOKIE in request.COOKIES and request.user.is_authenticated:
            _resume(request)
        return None


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A sign-in in another tab changes the CSRF token, which fails the forms that were open."""
    return _keep(request) or csrf.csrf_failure(request, reason)


def _keep(request: HttpRequest) -> HttpResponse | None:
    """Files are not kept: an upload never reaches the disk."""
    opening = edits.FIELD in request.POST and edits.opening_of(request)
    if not opening or not User.objects.filter(pk=opening.user_id, is_active=True).exists():
        return None
    secret = request.COOKIES.get(COOKIE) or secrets.token_urlsafe()
    fields = {name: values for name, values in request.POST.lists() if name != submissions.FIELD}
    Note(secret, opening.user_id, request.path).write(fields, KEPT_FOR)
    if request.user.pk != opening.user_id:
        messages.info(request, "The sign-in had ended. The edits are kept until their author signs in again.")
    response = redirect(request.get_full_path())
    response.set_cookie(COOKIE, secret, KEPT_FOR, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax")
    return response


def _resume(request: Any) -> None:
    """The view gets the kept post, marked so that it only shows it: anybody may have typed it at an unattended page."""
    note = Note(request.COOKIES[COOKIE], request.user.pk, request.path)
    if fields := note.read():
        note.discard()
        request.method, request.POST, request._files = "POST", QueryDict(mutable=True), MultiValueDict()
        request.POST.update(MultiValueDict(fields | {edits.RESUMED: ["yes"]}))
        # Django's admin checks again. The check has passed for this GET, which saves nothing.
        request.csrf_processing_done = True
