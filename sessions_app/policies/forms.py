"""The forms for a policy's settings, and for each of its patterns."""

import re
from typing import Any

from django import forms

from engine.detection import Pattern, PatternError
from sessions_app.core.errors import Refused
from sessions_app.models import Connection, Team
from sessions_app.policies.actions import LARGEST_FACTOR, LONGEST_NAME, LONGEST_PROMPT, LONGEST_RETENTION, MOST_PATTERNS
from sessions_app.policies.term_lists import read_terms, write_terms


class StyledForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", "auto_id": "id_%s", **options})
        for field in self.fields.values():
            if not isinstance(field.widget, forms.CheckboxInput | forms.RadioSelect):
                field.widget.attrs |= {"class": "input", "autocomplete": "off", "spellcheck": "false"}


class TermsField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 4}), **options)

    def prepare_value(self, value: Any) -> Any:
        return write_terms(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        try:
            return tuple(read_terms(super().clean(value)))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class LinesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=5000, widget=forms.Textarea({"rows": 2}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).splitlines())))


class SettingsForm(StyledForm):
    based_on = forms.IntegerField(min_value=0, widget=forms.HiddenInput)
    name = forms.CharField(max_length=LONGEST_NAME)
    is_default = forms.BooleanField(label="The default for new sessions", required=False)
    is_retired = forms.BooleanField(
        label="Retired", required=False, help_text="No new session can use it. Those that it has go on."
    )
    provider = forms.ModelChoiceField(Connection.objects.all(), required=False, empty_label="The default provider")
    teams = forms.ModelMultipleChoiceField(
        Team.objects.all(),
        label="Teams that may use it",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, everybody may.",
    )
    retention_days = forms.IntegerField(
        label="Days that a session is kept",
        required=False,
        min_value=1,
        max_value=LONGEST_RETENTION,
        help_text="After its last message. Older ones are erased for good; a save first asks. Empty keeps all.",
    )
    threshold = forms.FloatField(min_value=0, help_text="The score that triggers. At 0, always.")
    alpha = forms.FloatField(
        min_value=0, max_value=LARGEST_FACTOR, help_text="How much each further type raises the others."
    )
    distinct_values_trigger = forms.IntegerField(
        label="Distinct values that trigger", required=False, min_value=1, help_text="Leave it empty to turn this off."
    )
    min_confidence = forms.FloatField(
        label="Minimum confidence", min_value=0, max_value=1, help_text="A weaker detection is ignored."
    )
    allow_lifting = forms.BooleanField(
        required=False,
        label="Agents may mark a detection as not personal",
        help_text="For their session only, and never a blocked type or a term always hidden. Each is audited.",
    )
    allow_sharing = forms.BooleanField(
        required=False,
        label="Agents may share a value",
        help_text="One hidden value that an answer needs then goes in clear. Never a blocked type. Each is audited.",
    )
    on_blocked = forms.ChoiceField(
        label="When a message holds a blocked value",
        choices=[("redact", "Redact it and go on"), ("refuse", "Refuse the message, and make no request")],
        widget=forms.RadioSelect,
    )
    # Released programs post neither of these, and then each stays as it is.
    on_critical = forms.ChoiceField(
        label="When a session's score reaches CRITICAL",
        required=False,
        choices=[("nothing", "Raise no alert"), ("alert", "Raise an alert")],
        widget=forms.RadioSelect,
        help_text="The score counts what a session holds, even if all of it was hidden. What left has its own alerts.",
    )
    on_unread_language = forms.ChoiceField(
        label="When a message is in a language that CAMP does not read",
        required=False,
        choices=[
            ("warn", "Warn the agent, record it and go on"),
            ("refuse", "Refuse the message, and make no request"),
        ],
        widget=forms.RadioSelect,
        help_text="CAMP reads English, German, French, Spanish, Italian, Dutch and Portuguese.",
    )
    always_hidden = TermsField(
        label="Terms always hidden",
        help_text="Hidden whatever the score. Stored encrypted, in versions too, and left out of exports.",
    )
    never_hidden = TermsField(
        label="Terms never hidden", help_text="Such as your company's name. A blocked type stays blocked."
    )
    system_prompt = forms.CharField(max_length=LONGEST_PROMPT, widget=forms.Textarea({"rows": 5}))

    def clean_system_prompt(self) -> str:
        return "\n".join(self.cleaned_data["system_prompt"].splitlines())


class PatternForm(StyledForm):
    entity = forms.CharField(label="Type", max_length=64, widget=forms.TextInput({"placeholder": "EMPLOYEE_ID"}))
    pattern = forms.CharField(label="Regular expression", strip=False)
    score = forms.FloatField(initial=Pattern.score, min_value=0.01, max_value=1)
    context = LinesField(label="Context words")
    must_match = LinesField(label="Must match")
    must_not_match = LinesField(label="Must not match")

    def clean_entity(self) -> str:
        return "_".join(self.cleaned_data["entity"].upper().split())

    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        # Pasted by accident, either would make the pattern miss its values without a word.
        if pattern != pattern.strip():
            raise forms.ValidationError("It begins or ends with a space. Remove that, or write [ ] if it is meant.")
        if re.fullmatch(r"/.+/[gimsu]*", pattern):
            raise forms.ValidationError("Leave out the slashes around it, or write [/] if one is meant.")
        return pattern

    def clean_context(self) -> tuple[str, ...]:
        return tuple(word.strip() for line in self.cleaned_data["context"] for word in line.split(",") if word.strip())

    def clean(self) -> None:
        if not self.errors:
            try:
                self.made = Pattern(**{name: self.cleaned_data[name] for name in self.base_fields})
            except PatternError as error:
                raise forms.ValidationError(str(error)) from None


PatternFormSet = forms.formset_factory(
    PatternForm, extra=0, can_delete=True, max_num=MOST_PATTERNS, absolute_max=10 * MOST_PATTERNS, validate_max=True
)
