"""Taking a person out of the saved prompts. Nobody else may read most of them, so nobody could do it by hand."""

from typing import Any

from engine.text import Terms
from sessions_app.core.access import Teams
from sessions_app.models import SavedPrompt, Wording
from sessions_app.privacy.details import Person
from sessions_app.privacy.policy_traces import MARK, blanked
from sessions_app.privacy.selectors import details_of, holds_any, prompts_holding


class PromptClearing:
    """What an erasure does to the prompts. It is worked out before any lock is taken, and again by `carry_out`."""

    def __init__(self, query: str, person: Person, teams: Teams) -> None:
        self._own, self._details = person.own, details_of(query, person.own.values)
        self._terms = Terms(person.own.values)
        self._prompts = prompts_holding(query, person.own.values, teams)

    def summary(self) -> dict[str, Any]:
        """For the preview and the receipt, by number: those that change, and those that may still hold the person."""
        cleared = {prompt: self._cleared(prompt.wording) for prompt in self._prompts}
        numbers = {
            "prompts_changed": [prompt.pk for prompt, wording in cleared.items() if wording != prompt.wording],
            "prompts_to_check": [prompt.pk for prompt, wording in cleared.items() if holds_any(wording, self._details)],
        }
        return {name: found for name, found in numbers.items() if found}

    def carry_out(self) -> dict[str, Any]:
        """Call it in the erasure's transaction, before any audit row. Returns the summary."""
        rows = SavedPrompt.objects.filter(pk__in=[prompt.pk for prompt in self._prompts])
        self._prompts = list(rows.select_for_update().order_by("pk"))
        summary = self.summary()
        for prompt in self._prompts:
            if prompt.pk in summary.get("prompts_changed", ()):
                prompt.write(self._cleared(prompt.wording))
                prompt.save()
        return summary

    def _cleared(self, wording: Wording) -> Wording:
        """One word of a name, or the end of a phone number, may as well be a colleague's."""
        telling = [one for one in self._details if one.is_unique or len(one.parts) > 1]
        return Wording(*map(self._without_person, wording)) if holds_any(wording, telling) else wording

    def _without_person(self, text: str) -> str:
        text = blanked(text, self._own.contacts.values(), f"[{MARK}]")
        for start, end in reversed(self._terms.find(text)):
            text = f"{text[:start]}[{MARK}]{text[end:]}"
        return text
