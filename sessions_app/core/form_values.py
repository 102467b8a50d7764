"""What a form's controls hold, as lines of text, so that any two states of it can be compared and merged."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.forms.widgets import ChoiceWidget
from django.http import QueryDict
from django.utils.text import capfirst

Part = forms.BaseForm | forms.BaseFormSet  # type: ignore[type-arg]
NEVER_SHOWN = (forms.HiddenInput, forms.PasswordInput, forms.FileInput)


class Control:
    """One field. A text box has its lines, a list of boxes a line for each tick, and the others one line."""

    def __init__(self, bound: forms.BoundField) -> None:
        self.bound, self.widget, self.name = bound, bound.field.widget, bound.html_name
        self.label = str(self.widget.attrs.get("aria-label", bound.label))
        self.is_multiple = getattr(self.widget, "allow_multiple_selected", False)
        self.is_list = self.is_multiple or isinstance(self.widget, forms.Textarea)

    def stored(self) -> list[str]:
        return self._lines(self.bound.field.prepare_value(self.bound.initial))

    def read(self, data: QueryDict) -> list[str]:
        if self.bound.field.disabled:
            return self.stored()
        return self._lines(self.widget.value_from_datadict(data, {}, self.name))

    def write(self, data: QueryDict, lines: list[str]) -> None:
        data.setlist(self.name, lines if self.is_multiple else ["\n".join(lines)])

    def in_words(self, lines: list[str]) -> str:
        if isinstance(self.widget, forms.CheckboxInput):
            return "Yes" if lines else "No"
        if isinstance(self.widget, ChoiceWidget):
            labels = {str(value): str(label) for value, label in self.widget.choices}
            return "\n".join(labels.get(line, line) for line in lines)
        return "\n".join(lines)

    def _lines(self, value: Any) -> list[str]:
        if isinstance(self.widget, forms.CheckboxInput):
            return ["on"] if value else []
        if self.is_multiple:
            return sorted(map(str, value or ()))
        return [] if value is None else str(value).splitlines()


class Rows:
    """A formset, with a line for each row. Rows are numbered by position, so their fields cannot be merged by name."""

    is_list = True

    def __init__(self, formset: forms.BaseFormSet) -> None:  # type: ignore[type-arg]
        self.formset, self.name = formset, str(formset.prefix)
        self.label = f"{capfirst(formset.prefix)}s"

    def stored(self) -> list[str]:
        return [json.dumps([control.stored() for control in _of_row(form)]) for form in self.formset.initial_forms]

    def read(self, data: QueryDict) -> list[str]:
        rows = type(self.formset)(data, prefix=self.name)
        kept = (form for form in rows if form.has_changed() and not data.get(form.add_prefix("DELETE")))
        return [json.dumps([control.read(data) for control in _of_row(form)]) for form in kept]

    def write(self, data: QueryDict, lines: list[str]) -> None:
        for name in [name for name in data if name.startswith(f"{self.name}-")]:
            del data[name]
        data.update({f"{self.name}-TOTAL_FORMS": str(len(lines)), f"{self.name}-INITIAL_FORMS": "0"})
        for index, line in enumerate(lines):
            form = self.formset.form(prefix=self.formset.add_prefix(index))
            for control, value in zip(_of_row(form), json.loads(line), strict=True):
                control.write(data, value)

    def in_words(self, lines: list[str]) -> str:
        return "\n".join(" · ".join(", ".join(value) for value in json.loads(line) if value) for line in lines)


def controls_of(parts: Iterable[Part]) -> Iterator[Control | Rows]:
    for part in parts:
        if isinstance(part, forms.BaseFormSet):
            yield Rows(part)
        else:
            yield from (Control(bound) for bound in part if not isinstance(bound.field.widget, NEVER_SHOWN))


def _of_row(form: forms.BaseForm) -> list[Control]:
    return [Control(bound) for bound in form if bound.name != "DELETE"]
