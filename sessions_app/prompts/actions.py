"""Saving and deleting prompts."""

from collections import Counter
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from engine import Form
from sessions_app import audit
from sessions_app.core.blocked_values import blocked_in, screen_together
from sessions_app.core.database import empty_the_write_ahead_log
from sessions_app.core.edits import one_edit_at_a_time
from sessions_app.core.errors import Refused
from sessions_app.core.names import namesake
from sessions_app.models import SavedPrompt, Team, Wording
from sessions_app.prompts import fields
from sessions_app.prompts.starters import INVENTED_CUSTOMER

MOST_PROMPTS = 200


class Overtaken(Exception):
    """Another save came while the text was being screened, so the form must be checked again."""


@dataclass(frozen=True)
class ScreenedPrompt:
    """A wording without blocked values. The counts are by type."""

    wording: Wording
    removed: Counter[str]
    personal: Counter[str]


def screen_prompt(typed: Wording) -> ScreenedPrompt:
    """Under the default policy. It can take seconds, so call it outside a transaction."""
    parts = _lines(typed.text).split(INVENTED_CUSTOMER)
    screened = screen_together([" ".join(typed.name.split()), " ".join(typed.description.split()), *parts])
    name, description, *parts = (message.text for message in screened)
    wording = Wording(name, description, INVENTED_CUSTOMER.join(parts))
    fields.check(wording.text)
    # The braces can keep a value from the words that give it away, as in "Her PIN is {{Code: 6038}}".
    examples = screen_together(fields.parse("".join(parts)).examples())
    if blocked_in(examples):
        raise Refused("With its default or one of its choices, a field gives a blocked value. Leave that to be typed.")
    values = {
        message.text[span.start : span.end]: span.entity_type
        for message in (*screened[:2], *examples)
        for span in message.spans
        if span.form is Form.REAL
    }
    return ScreenedPrompt(wording, blocked_in(screened), Counter(values.values()))


def save_prompt(
    actor: User, audience: User | Team | None, screened: ScreenedPrompt, into: SavedPrompt | None = None
) -> SavedPrompt:
    """With no audience it is everyone's."""
    owner, team = (audience, None) if isinstance(audience, User) else (None, audience)
    prompt = SavedPrompt(pk=into.pk if into else None, owner=owner, team=team)
    with one_edit_at_a_time():
        # Locked, since an erasure rewrites prompts too.
        if into and not SavedPrompt.objects.select_for_update().filter(pk=into.pk, updated_at=into.updated_at).exists():
            raise Overtaken
        names = [one.wording.name for one in SavedPrompt.objects.filter(owner=owner, team=team).exclude(pk=prompt.pk)]
        if taken := namesake(screened.wording.name, names):
            raise Refused(f"The prompt “{taken}” already exists there. Choose another name.")
        if len(names) >= MOST_PROMPTS:
            raise Refused(f"There are {MOST_PROMPTS} prompts there already, which is the limit. Delete one first.")
        prompt.write(screened.wording)
        prompt.save()
        details = {"prompt": prompt.pk, "audience": prompt.audience}
        if into and into.audience != prompt.audience:
            details["moved_from"] = into.audience
        if into:
            transaction.on_commit(empty_the_write_ahead_log)
        counts = {"removed": screened.removed, "personal": screened.personal}
        audit.record(audit.Action.PROMPT_SAVED, actor, None, **details, **counts)
    return prompt


def delete_prompt(actor: User, prompt: SavedPrompt) -> None:
    with one_edit_at_a_time():
        if SavedPrompt.objects.filter(pk=prompt.pk).delete()[0]:
            transaction.on_commit(empty_the_write_ahead_log)
            audit.record(audit.Action.PROMPT_DELETED, actor, None, prompt=prompt.pk, audience=prompt.audience)


def _lines(text: str) -> str:
    return "\n".join(text.strip().splitlines())
