"""Between a draft and the forms that edit it."""

from collections.abc import Iterator
from dataclasses import asdict

from django.http import QueryDict

from engine import DEFAULT_REDACTION, ENTITY_TYPES, Treatment, subject_of
from sessions_app.core.errors import Refused
from sessions_app.core.form_values import Part
from sessions_app.models import Team
from sessions_app.policies.actions import check_rules
from sessions_app.policies.forms import PatternForm, PatternFormSet, SettingsForm
from sessions_app.policies.hiding import as_settings, hiding_of
from sessions_app.policies.selectors import Draft, Rules, own_types
from sessions_app.policies.type_forms import TypeForm

SAME_NAME = (
    "threshold",
    "alpha",
    "distinct_values_trigger",
    "min_confidence",
    "always_hidden",
    "never_hidden",
    "system_prompt",
)
# The page copies this row for a pattern's new type.
SPARE_TYPE = "NEWTYPE"
GROUPS = {
    "identity": "Who they are",
    "contact": "Places and contacts",
    "health": "Health",
    "money": "Money",
    "business": "Organisations and business",
    "own": "Your patterns",
    "secret": "Blocked under every policy",
}


class PolicyEditor:
    def __init__(self, start: Draft, based_on: int, data: QueryDict | None = None) -> None:
        self.start = rules = start.rules
        initial = {name: getattr(rules, name) for name in SAME_NAME} | {
            "based_on": based_on,
            "name": start.name,
            "is_default": start.is_default,
            "is_retired": start.is_retired,
            "provider": start.provider,
            "teams": list(start.teams),
            "retention_days": start.retention_days,
            "on_blocked": "refuse" if rules.refuse_blocked else "redact",
            "on_unread_language": "refuse" if rules.refuse_unread_languages else "warn",
            "on_critical": "alert" if rules.alert_on_critical else "nothing",
            "allow_lifting": rules.allow_lifting,
            "allow_sharing": rules.allow_sharing,
        }
        self.settings = SettingsForm(data, initial=initial)
        self.settings.fields["is_default"].disabled = start.is_default
        self.settings.fields["teams"].queryset = Team.on_offer(start.teams)  # type: ignore[attr-defined]
        patterns = None if data else [asdict(pattern) for pattern in rules.patterns]
        self.patterns = PatternFormSet(data, initial=patterns, prefix="pattern")
        typed = [form.cleaned_data["entity"] for form in self._kept() if "entity" in form.cleaned_data]
        names = dict.fromkeys([*ENTITY_TYPES, *(typed if data else own_types(rules))])
        data = self._with_renamed_types(data) if data else None
        self.types = [TypeForm(name, rules, data) for name in names]
        # A desk's own identifier tells who somebody is, so it starts out hidden as early as a name.
        early = {SPARE_TYPE} if rules.hides("PERSON", triggered=False) else set()
        self.spare_type = TypeForm(SPARE_TYPE, Rules(from_first_message=frozenset(early)))
        self.rows = [row for form in self.types for row in form.rows]

    @property
    def parts(self) -> list[Part]:
        return [self.settings, self.patterns, *self.types, *self.rows]

    def groups(self) -> list[tuple[str, str, list[TypeForm]]]:
        grouped: dict[str, list[TypeForm]] = {group: [] for group in GROUPS}
        for form in self.types:
            grouped[form.kind.group if form.kind.name in ENTITY_TYPES else "own"].append(form)
        return [(group, GROUPS[group], forms) for group, forms in grouped.items()]

    def draft(self) -> Draft:
        rules = self.rules()
        self._refuse_faults(ignoring="")
        asked = self.settings.cleaned_data
        setup = {name: asked[name] for name in ("name", "provider", "is_default", "is_retired", "retention_days")}
        return Draft(rules=rules, teams=list(asked["teams"]), **setup)

    def rules(self) -> Rules:
        """A draft can be tried before it has a name."""
        self._refuse_faults(ignoring="name")
        asked = self.settings.cleaned_data
        types = [(form.kind, form.cleaned_data) for form in self.types]
        on_unread_language = asked["on_unread_language"] or self.settings.initial["on_unread_language"]
        on_critical = asked["on_critical"] or self.settings.initial["on_critical"]
        treatments, early = as_settings({form.kind.name: form.hidings() for form in self.types})
        try:
            rules = Rules(
                **{name: asked[name] for name in SAME_NAME},
                refuse_blocked=asked["on_blocked"] == "refuse",
                refuse_unread_languages=on_unread_language == "refuse",
                alert_on_critical=on_critical == "alert",
                allow_lifting=asked["allow_lifting"],
                allow_sharing=self._allows_sharing(),
                patterns=tuple(form.made for form in self._kept()),
                trigger_alone=frozenset(kind.name for kind, row in types if row["alone"]),
                weights={kind.name: row["weight"] for kind, row in types if row["weight"] not in (None, kind.weight)},
                treatments=treatments,
                from_first_message=early,
                redactions={
                    kind.name: row["redaction"]
                    for kind, row in types
                    if treatments.get(kind.name, kind.treatment) is Treatment.BLOCK
                    and row["redaction"] not in ("", DEFAULT_REDACTION)
                },
            )
        except ValueError as error:
            raise Refused(str(error)) from None
        check_rules(rules)
        return rules

    def _with_renamed_types(self, data: QueryDict) -> QueryDict:
        """A pattern's new type that has no row in the form yet takes the row of its old type."""
        filled, by_expression = data.copy(), {pattern.pattern: pattern for pattern in self.start.patterns}
        for form in self._kept():
            name, stored = form.cleaned_data.get("entity"), by_expression.get(form.cleaned_data.get("pattern", ""))
            if not (name and stored) or name in ENTITY_TYPES or any(key.startswith(f"{name}-") for key in data):
                continue
            subject = subject_of(stored.entity)
            filled[f"{name}-when"], filled[f"{name}-how"] = hiding_of(self.start, subject)
            for key, value in data.items():
                if (parts := key.rpartition("-"))[0] in (stored.entity, subject):
                    filled[f"{name}-{parts[2]}"] = str(value)
        return filled

    def _allows_sharing(self) -> bool:
        asked = self.settings.cleaned_data
        if asked["allow_sharing"] or any(row["when"].data for row in self.rows):
            return bool(asked["allow_sharing"])
        # A form with the released fields alone has no such box to untick, and allows nothing new.
        return bool(self.start.allow_sharing and asked["allow_lifting"])

    def _kept(self) -> Iterator[PatternForm]:
        for form in self.patterns if self.patterns.is_bound else ():
            form.is_valid()
            if form.has_changed() and not form.cleaned_data.get("DELETE"):
                yield form

    def _refuse_faults(self, ignoring: str) -> None:
        faults = [str(error) for error in self.patterns.non_form_errors()]
        for form in (self.settings, *self._kept(), *self.types, *self.rows):
            for name, errors in form.errors.items():
                if name != ignoring:
                    label = (
                        form.fields[name].widget.attrs.get("aria-label", form[name].label)
                        if name in form.fields
                        else ""
                    )
                    faults += [f"{label}: {error}" if label else str(error) for error in errors]
        if faults:
            raise Refused(" ".join(faults))
