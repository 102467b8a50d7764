from typing import Any

from django import forms
from django.contrib.auth.models import User

from sessions_app.core.errors import Refused
from sessions_app.core.roles import roles_of
from sessions_app.models import SavedPrompt, Team, Wording
from sessions_app.prompts.actions import ScreenedPrompt, screen_prompt

MAX_CHARACTERS = 10_000
# Form restore writes to disk, and some spell checkers send text to their maker.
PRIVATE = {"autocomplete": "off", "spellcheck": "false", "dir": "auto"}


class LinesField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser posts two characters for each line break."""
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        """No `maxlength`, with which a browser cuts a paste short in silence."""
        return {}


class PromptForm(forms.Form):
    name = LinesField(max_length=80, widget=forms.TextInput(PRIVATE), help_text="Typed after / in the chat.")
    description = LinesField(
        max_length=120, required=False, widget=forms.TextInput(PRIVATE), help_text="Optional. Shown beside the name."
    )
    text = LinesField(
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 8, **PRIVATE}),
        help_text="Stored encrypted. Blocked values, such as card numbers, are removed on saving.",
    )
    audience = forms.ChoiceField(
        label="Who gets it",
        help_text="A team’s members can all edit its prompts.",
        error_messages={"invalid_choice": "You can no longer save prompts there. Choose again."},
    )
    screened: ScreenedPrompt

    def __init__(self, user: User, prompt: SavedPrompt | None, data: Any = None) -> None:
        super().__init__(data)
        roles = roles_of(user)
        offered: list[tuple[str, str, User | Team | None]] = [("mine", "Only me", user)]
        offered += [(str(team.pk), f"Team {team}", team) for team in Team.of(user.pk)]
        offered += [("everyone", "Everyone", None)] * roles.admin
        self.fields["audience"].choices = [each[:2] for each in offered]  # type: ignore[attr-defined]
        self._audiences = {key: audience for key, _, audience in offered}
        if prompt:
            audience = "mine" if prompt.owner else str(prompt.team_id or "everyone")
            self.initial = {**prompt.wording._asdict(), "audience": audience}
        elif not roles.support:
            self.initial = {"audience": "everyone"}

    @property
    def chosen_audience(self) -> User | Team | None:
        return self._audiences[self.cleaned_data["audience"]]

    def clean(self) -> None:
        if not self.errors:
            try:
                self.screened = screen_prompt(Wording(*(self.cleaned_data[name] for name in Wording._fields)))
            except Refused as refusal:
                self.add_error("text", str(refusal))
