"""The one answer to two people editing the same thing.

A form carries, sealed, the values that it was opened with. If the stored ones differ by the time it is posted,
nothing is saved. The form comes back with both people's changes in it, under a table of the other person's.
"""

import hashlib
import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from django.db import connection, transaction
from django.http import HttpRequest, QueryDict

from sessions_app.core.form_values import Control, Part, Rows, controls_of
from sessions_app.core.merging import merge_lines, removed_and_added
from sessions_app.models import Key

FIELD = "opened_with"
# In posted data, it asks to see the form with that data, and to save nothing.
RESUMED = "resumed"

OVERTAKEN = (
    "Somebody else saved this after you opened it. The form now holds their changes as well as yours. "
    "Check it, and save again."
)
UNREADABLE = "This form cannot be compared with what is stored now. Open it afresh in another tab, and edit it there."
KEPT = "Your sign-in had ended, and your edits were kept. Check them, enter any file, key or password again, and save."


class Opening(NamedTuple):
    user_id: int
    values: dict[str, list[str]]

    def showed(self, text: str) -> bool:
        """Whether a control held exactly this, alone or in a row of a formset."""
        lines = text.splitlines()
        return any(lines == shown or any(json.dumps(lines) in row for row in shown) for shown in self.values.values())


class TheirChange(NamedTuple):
    setting: str
    before: str
    after: str
    outcome: str
    is_clash: bool = False


class Edit:
    """One request to an edit page. Its template includes core/edit.html inside the form.

    `stored` are unbound forms and formsets that show what is stored now; a new thing has none. `secrets` are stored
    values that no form shows, by label. If `merge` leaves a `problem`, save nothing and show the data that it returned.
    """

    def __init__(
        self, request: HttpRequest, stored: Iterable[Part] = (), secrets: Mapping[str, bytes | None] | None = None
    ) -> None:
        self._request = request
        self._controls = list(controls_of(stored))
        self._secrets = {label: [hashlib.sha256(value or b"").hexdigest()] for label, value in (secrets or {}).items()}
        self._now = {control.name: control.stored() for control in self._controls} | self._secrets
        self.changes: list[TheirChange] = []
        self.problem = ""

    @property
    def token(self) -> str:
        if self.problem == UNREADABLE:
            return self._request.POST[FIELD]
        packed = zlib.compress(json.dumps([self._request.user.pk, self._now]).encode())
        return urlsafe_b64encode(Key.cipher(Key.Purpose.TRANSIT).seal_bytes(packed, _place(self._request))).decode()

    def merge(self, posted: QueryDict) -> QueryDict:
        """A post without the field is a program's, and states every value as it wants it."""
        if FIELD not in posted:
            return posted
        if not (opening := opening_of(self._request)):
            self.problem = UNREADABLE
            return posted
        data, opened = posted.copy(), opening.values
        self.changes = [
            _merge(control, opened.get(control.name), self._now[control.name], data)
            for control in self._controls
            if opened.get(control.name, []) != self._now[control.name]
        ]
        self.changes += [
            TheirChange(label, "Not shown", "Changed", "Theirs is kept, unless you replace or remove it")
            for label, digest in self._secrets.items()
            if opened.get(label) != digest
        ]
        self.problem = " ".join([KEPT] * (RESUMED in posted) + [OVERTAKEN] * bool(self.changes))
        return data


def opening_of(request: HttpRequest) -> Opening | None:
    """Who opened the form that is being posted, and what it showed. None unless CAMP made it for this address."""
    try:
        sealed = urlsafe_b64decode(request.POST.get(FIELD, ""))
        packed = Key.cipher(Key.Purpose.TRANSIT).open_bytes(sealed, _place(request))
    except (InvalidTag, ValueError):
        return None
    return Opening(*json.loads(zlib.decompress(packed)))


@contextmanager
def one_edit_at_a_time() -> Iterator[None]:
    """So that nothing is saved between a form's checks and its save. SQLite runs one transaction at a time anyway."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('camp edit'))")
        yield


def _merge(control: Control | Rows, opened: list[str] | None, theirs: list[str], data: QueryDict) -> TheirChange:
    """`opened` is None for a control that their change added to the form."""
    base, mine = opened or [], control.read(data)
    is_untouched = mine in (base, theirs) or (opened is None and control.name not in data)
    removed, added = removed_and_added(base, theirs)
    shown = (control.label, control.in_words(removed), control.in_words(added))
    if is_untouched:
        control.write(data, theirs)
        return TheirChange(*shown, "Theirs is kept")
    if control.is_list:
        control.write(data, merge_lines(base, theirs, mine))
        return TheirChange(*shown, "Theirs and yours are combined")
    return TheirChange(*shown, f"Saving replaces theirs with yours: {control.in_words(mine) or 'empty'}", is_clash=True)


def _place(request: HttpRequest) -> str:
    return f"form {request.path}"
