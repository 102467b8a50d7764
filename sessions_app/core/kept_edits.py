"""An edit form posted after its sign-in has ended is kept, and comes back unsaved when its author opens it again."""

import re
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
from sessions_app.core.blocked_values import blocked_in, removals, screen_together
from sessions_app.core.form_notes import Note
from sessions_app.models import FormNote

COOKIE = "kept_edits"
KEPT_FOR = timedelta(hours=12)
NEVER_KEPT = re.compile(rf"{submissions.FIELD}|csrfmiddlewaretoken|password\d?|(api|kept)_key")
ERASED = "Your unsaved edits are gone. A person's data was erased meanwhile, and kept edits cannot be searched for it."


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
    fields, removed = _screened(request.POST, opening)
    kept = {"fields": fields, "removed": removed}
    Note(secret, opening.user_id, request.path).write(kept, KEPT_FOR, FormNote.Holds.EDITS)
    if request.user.pk != opening.user_id:
        messages.info(request, "The sign-in had ended. The edits are kept until their author signs in again.")
    response = redirect(request.get_full_path())
    response.set_cookie(COOKIE, secret, KEPT_FOR, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax")
    return response


def _screened(posted: QueryDict, opening: edits.Opening) -> tuple[dict[str, list[str]], str]:
    """The fields without secrets, or what the default policy blocks, and the words that say what was taken out."""
    fields = {name: list(texts) for name, texts in posted.lists() if not NEVER_KEPT.fullmatch(name)}
    typed = {text for name in fields.keys() - {edits.FIELD} for text in fields[name] if not opening.showed(text)}
    screened = screen_together(sorted(typed))
    redacted = {text: one.text for text, one in zip(sorted(typed), screened, strict=True) if blocked_in([one])}
    fields = {name: [redacted.get(text, text) for text in texts] for name, texts in fields.items()}
    return fields, removals(blocked_in(screened))


def _resume(request: Any) -> None:
    """The view gets the kept post, marked so that it only shows it: anybody may have typed it at an unattended page."""
    note = Note(request.COOKIES[COOKIE], request.user.pk, request.path)
    if note.was_erased():
        note.discard()
        messages.warning(request, ERASED)
    elif kept := note.read():
        note.discard()
        if kept["removed"]:
            messages.warning(request, kept["removed"])
        request.method, request.POST, request._files = "POST", QueryDict(mutable=True), MultiValueDict()
        request.POST.update(MultiValueDict(kept["fields"] | {edits.RESUMED: ["yes"]}))
        # Django's admin checks again. The check has passed for this GET, which saves nothing.
        request.csrf_processing_done = True
