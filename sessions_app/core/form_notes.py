"""Notes about posted forms. Without the browser's secret, even the master key does not open one."""

import json
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from sessions_app.core.encryption import Cipher
from sessions_app.models import FormNote


class Note:
    """The note that these parts name, of which one is the browser's secret."""

    def __init__(self, *parts: Any) -> None:
        digest = salted_hmac("form note", json.dumps(parts), algorithm="sha512").digest()
        self.name, self._cipher = digest[:32].hex(), Cipher(digest[32:])

    def claim(self, page: str, lasting: timedelta) -> bool:
        """True for one caller only, until the note is discarded or expires."""
        FormNote.objects.filter(name=self.name, expires_at__lte=timezone.now()).delete()
        return FormNote.objects.get_or_create({"page": page, "expires_at": timezone.now() + lasting}, name=self.name)[1]

    def write(self, content: Any, lasting: timedelta, holds: FormNote.Holds = FormNote.Holds.NO_TEXT) -> None:
        sealed = self._cipher.seal(content, self.name)
        fields = {"sealed": sealed, "holds": holds, "expires_at": timezone.now() + lasting}
        FormNote.objects.update_or_create(fields, name=self.name)

    def read(self) -> Any:
        row = FormNote.objects.filter(name=self.name, expires_at__gt=timezone.now()).first()
        return self._cipher.open(row.sealed, self.name) if row and row.sealed else None

    def discard(self) -> None:
        FormNote.objects.filter(name=self.name).delete()

    def was_erased(self) -> bool:
        return FormNote.objects.filter(name=self.name, holds=FormNote.Holds.EDITS, sealed=None).exists()


def waiting_edits() -> QuerySet[FormNote]:
    return FormNote.objects.filter(holds=FormNote.Holds.EDITS, sealed__isnull=False)


def erase_edits() -> int:
    """All of them, since none can be searched. An empty note stays, so that its author is told."""
    return waiting_edits().update(sealed=None)


def erase_answers() -> None:
    FormNote.objects.filter(holds=FormNote.Holds.ANSWER).delete()


def sweep_notes() -> None:
    expired = FormNote.objects.filter(expires_at__lte=timezone.now())
    if expired.exists():
        expired.delete()
