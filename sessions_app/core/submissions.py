"""The one guard against a form that is sent twice: the repeat does nothing, and gets the answer that the first got.

A repeat has the same user, address, fields and files, among them the `submission` field that {% post_fields %} makes
anew for each page. A post without that field is a program's, and is always carried out.
"""

import hashlib
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.html import escape

from engine.detection import find_blocked
from sessions_app.core import edits
from sessions_app.core.access import View
from sessions_app.core.form_notes import Note
from sessions_app.models import AuditEvent, FormNote

FIELD = "submission"
REPEATS_WITHIN = timedelta(seconds=30)
# After this, the first is taken to have died with its process.
LONGEST_RUN = timedelta(minutes=5)
WAIT_SECONDS = 60
POLL_SECONDS = 0.1


class OnceOnly(MiddlewareMixin):
    """It calls the view itself, so it must be the last middleware.

    A browser drops the first of two requests, and Django then cancels all but the function that is running.
    """

    def process_view(self, request: HttpRequest, view: View, args: Any, kwargs: Any) -> HttpResponseBase | None:
        if request.method != "POST" or not request.POST.get(FIELD) or not request.user.is_authenticated:
            return None
        page = Note(request.user.pk, request.POST[FIELD]).name
        note = Note(page, request.get_full_path(), sorted(request.POST.lists()), _files(request))
        deadline = time.monotonic() + WAIT_SECONDS
        while not note.claim(page, LONGEST_RUN):
            if (answer := note.read()) and not _may_hold_erased_text(answer):
                return _repeat(request, answer)
            if answer:
                note.discard()
            elif time.monotonic() > deadline:
                return render(request, "core/still_saving.html", status=409)
            time.sleep(POLL_SECONDS)
        # Hold, lift and hold again from one page are three acts.
        FormNote.objects.filter(page=page, sealed__isnull=False).delete()
        return _carry_out(request, note, lambda: view(request, *args, **kwargs))


def never_kept(response: HttpResponse) -> HttpResponse:
    """For an answer that shows a secret. A repeat waits its turn, and then the view itself must know it for one."""
    vars(response)["never_kept"] = True
    return response


def _carry_out(request: HttpRequest, note: Note, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    audited = AuditEvent.sealed.values_list("number", flat=True).last() or 0
    try:
        response = act()
        if isinstance(response, SimpleTemplateResponse):
            response.render()
    except BaseException:
        note.discard()
        raise
    if hasattr(response, "never_kept") or not isinstance(response, HttpResponse):
        note.discard()
    elif isinstance(response, HttpResponseRedirect):
        # Messages travel in a cookie, which is lost with a dropped answer.
        note.write({"location": response.url, "messages": _announce(request, [])}, REPEATS_WITHIN)
    elif response.status_code == HTTPStatus.OK and not _shows_blocked_value(request, response):
        answer = {"headers": dict(response.headers), "body": b64encode(response.content).decode(), "audited": audited}
        note.write(answer, REPEATS_WITHIN, FormNote.Holds.NO_TEXT if "Location" in response else FormNote.Holds.ANSWER)
    else:
        note.discard()
    return response


def _shows_blocked_value(request: HttpRequest, response: HttpResponse) -> bool:
    """A form that is refused comes back with what was typed. Sent again, it is refused again."""
    if not response["Content-Type"].startswith("text/html"):
        return False
    typed = (text for name, texts in request.POST.lists() if name != edits.FIELD for text in texts)
    blocked = (text[found.start : found.end] for text in typed for found in find_blocked(text))
    return any(escape(value) in response.text for value in blocked)


def _may_hold_erased_text(answer: dict[str, Any]) -> bool:
    """An erasure deletes the answers that it finds, but this one may have been under way. An address holds no text."""
    if "location" in answer or "Location" in answer["headers"]:
        return False
    return AuditEvent.sealed.filter(number__gt=answer["audited"], action=AuditEvent.Action.SESSION_ERASED).exists()


def _repeat(request: HttpRequest, answer: dict[str, Any]) -> HttpResponse:
    if "location" in answer:
        _announce(request, answer["messages"])
        return HttpResponseRedirect(answer["location"])
    return HttpResponse(b64decode(answer["body"]), headers=answer["headers"])


def _announce(request: HttpRequest, more: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Add to the messages for the next page, each once. Returns them all."""
    waiting = [(message.level, str(message)) for message in messages.get_messages(request)]
    distinct = list(dict.fromkeys((level, text) for level, text in waiting + more))
    for level, text in distinct:
        messages.add_message(request, level, text)
    return distinct


def _files(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    digests = []
    for field in request.FILES:
        for file in request.FILES.getlist(field):
            digests.append((field, file.name, hashlib.sha256(file.read()).hexdigest()))
            file.seek(0)
    return digests
