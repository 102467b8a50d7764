"""Taking a person out of the policies, old versions included, and out of nobody else's protection."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from engine.detection import Pattern, PatternError
from engine.text import Terms, key_of
from sessions_app import audit
from sessions_app.core.jobs import Progress
from sessions_app.models import Policy, PolicyVersion
from sessions_app.pipeline.identities import Identity
from sessions_app.policies.selectors import Rules
from sessions_app.privacy.details import Person, texts_of

REMARK = "An erasure removed a person's details"
MARK = "erased"


def relied_on(
    policy: Policy, person: Person, erasing: Collection[UUID], progress: Progress, most: int | None = None
) -> set[str]:
    """The person's details that this policy hides, and that a session which stays still holds."""
    expressions = [pattern.pattern for pattern in policy.rules.patterns]
    sought = set(filter(person.likely.include, policy.hidden_terms))
    sought |= {value for value, one in person.own.contacts.items() if any(_holds(text, [one]) for text in expressions)}
    staying = policy.sessions.filter(erased_at=None).exclude(pk__in=erasing).order_by("-on_hold", "-updated_at")
    found: set[str] = set()
    for session in staying[:most].prefetch_related("turns").iterator(200) if sought else ():
        found |= _occurring(sought - found, texts_of(session))
        progress(1, 2)
        if found == sought:
            break
    return found


class Clearing:
    """What an erasure does to one policy. `kept` is what other sessions rely on."""

    def __init__(self, policy: Policy, person: Person, kept: set[str]) -> None:
        self.policy, self._person, self.kept = policy, person, kept
        self._versions = list(policy.versions.all())
        hidden = {term for version in self._versions for term in version.hidden_terms or ()}
        allowed = {term for version in self._versions for term in version.parsed.never_hidden}
        self._hidden = set(filter(person.likely.include, hidden)) - kept
        self._allowed = set(filter(person.own.include, allowed))
        self.terms = len(self._hidden | self._allowed)
        self._rules = {version: self._cleared(version.parsed) for version in self._versions}
        self.changed = ["Terms always hidden"] * bool(self._hidden) + [
            setting
            for setting, name in _SETTINGS.items()
            if any(getattr(new, name) != getattr(version.parsed, name) for version, new in self._rules.items())
        ]

    @property
    def holds_more(self) -> bool:
        """Whether it will still hold a detail of those sessions that may be the person's."""
        rules, person = self._rules[self.policy.current], self._person
        texts = [rules.system_prompt, *rules.redactions.values(), *(each.pattern for each in rules.patterns)]
        names = [one for one in map(Identity.of, person.own.values) if one and len(one.parts) > 1]
        return (
            bool(_occurring(set(self.policy.hidden_terms) - self._hidden - self.kept, person.texts))
            or any(_holds(text, person.nearby.contacts.values()) for text in (*texts, *rules.never_hidden))
            or any(name.occurs_in(text) for name in names for text in texts)
        )

    def carry_out(self, actor: User | None) -> None:
        """Call it with the policy locked. This is the one thing that changes an old version."""
        if not self.changed:
            return
        policy, last = self.policy, self.policy.current
        for version, rules in self._rules.items():
            self._rewrite(version, rules)
        policy.hidden_terms = self._without_terms(policy.hidden_terms)
        policy.save(update_fields=["sealed_hidden_terms"])
        rules_now, number = self._rules[last].to_dict(), last.number + 1
        policy.versions.create(number=number, rules=rules_now, setup=last.setup, author=actor, remark=REMARK)
        audit.record(audit.Action.POLICY_SAVED, actor, policy=policy.name, version=number, changed=self.changed)

    def _rewrite(self, version: PolicyVersion, rules: Rules) -> None:
        if version.hidden_terms is not None:
            version.keep_hidden_terms(self._without_terms(version.hidden_terms))
        if rules != version.parsed:
            version.rules = rules.to_dict()
            version.save(update_fields=["rules"])

    def _without_terms(self, terms: Sequence[str]) -> list[str]:
        return [term for term in terms if term not in self._hidden]

    def _cleared(self, rules: Rules) -> Rules:
        contacts = self._person.own.contacts.values()
        return replace(
            rules,
            never_hidden=tuple(term for term in rules.never_hidden if term not in self._allowed),
            system_prompt=blanked(rules.system_prompt, contacts, f"[{MARK}]"),
            redactions={name: blanked(words, contacts, MARK) for name, words in rules.redactions.items()},
            patterns=tuple(map(self._cleared_pattern, rules.patterns)),
        )

    def _cleared_pattern(self, pattern: Pattern) -> Pattern:
        own, nearby = self._person.own, self._person.nearby

        def invented(examples: Sequence[str]) -> tuple[str, ...]:
            """An example changes nothing that is detected, so one with anybody's real value may go."""
            real = (text for text in examples if nearby.include(text) or _holds(text, nearby.contacts.values()))
            found = (text for text in examples for at in pattern.find(text) if nearby.include(text[at.start : at.end]))
            gone = {*real, *found}
            return tuple(text for text in examples if text not in gone)

        pattern = replace(
            pattern,
            context=tuple(word for word in pattern.context if not _holds(word, own.contacts.values())),
            must_match=invented(pattern.must_match),
            must_not_match=invented(pattern.must_not_match),
        )
        unused = [one for value, one in own.contacts.items() if value not in self.kept]
        # An expression that would break is left to an admin, and `holds_more` says so.
        with suppress(PatternError):
            pattern = replace(pattern, pattern=blanked(pattern.pattern, unused, MARK))
        return pattern


_SETTINGS = {
    "Terms never hidden": "never_hidden",
    "System prompt": "system_prompt",
    "Redactions": "redactions",
    "Patterns": "patterns",
}


def summary_of(clearings: Sequence[Clearing]) -> Mapping[str, Any]:
    """For the preview and the receipt, without values."""
    return {
        "terms": sum(each.terms for each in clearings),
        "terms_kept": sum(len(each.kept) for each in clearings),
        "policies_changed": [
            f"{each.policy} ({', '.join(each.changed).lower()})" for each in clearings if each.changed
        ],
        "policies_to_check": [each.policy.name for each in clearings if each.holds_more],
    }


def _occurring(terms: Collection[str], texts: Iterable[str]) -> set[str]:
    index = Terms(terms)
    keys = {key for text in texts for _, _, key in index.find_keys(text)}
    return {term for term in terms if key_of(term) in keys}


def blanked(text: str, contacts: Iterable[Identity], mark: str) -> str:
    for contact in contacts:
        text = contact.replaced_in(text, mark)
    return text


def _holds(text: str, contacts: Iterable[Identity]) -> bool:
    return blanked(text, contacts, "") != text
