"""Load the recognizers that CAMP_RECOGNIZERS names: YAML files in Presidio's format, and import paths."""

import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import yaml
from presidio_analyzer import EntityRecognizer, LocalRecognizer, PatternRecognizer
from presidio_analyzer.predefined_recognizers import EmailRecognizer, PhoneRecognizer

from engine.detection.added import AddedRecognizer
from engine.detection.errors import BadRecognizer
from engine.detection.patterns import TYPE_NAME


def added_recognizers(setting: str) -> list[AddedRecognizer]:
    added: list[AddedRecognizer] = []
    for source in filter(None, map(str.strip, setting.split(","))):
        load = _from_file if source.lower().endswith((".yaml", ".yml")) or "/" in source else _from_code
        try:
            added += [AddedRecognizer(_checked(recognizer)) for recognizer in load(source)]
        except Exception as error:
            cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            raise BadRecognizer(f"CAMP_RECOGNIZERS names {source}, which cannot be used. {cause}") from None
    return added


def _from_file(path: str) -> Iterator[EntityRecognizer]:
    try:
        content = yaml.safe_load(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise ValueError(f"It cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        # The parser's message quotes the line, which may hold a value from a deny list.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"It is not valid YAML{f': see line {mark.line + 1}' if mark else ' in UTF-8'}.") from None
    entries = content.get("recognizers") if isinstance(content, dict) else None
    if not entries or not isinstance(entries, list):
        raise ValueError("It must hold a list under `recognizers:`.")
    for number, entry in enumerate(entries, 1):
        try:
            if not isinstance(entry, dict) or entry.pop("type", "custom") != "custom":
                raise ValueError("give its patterns here, or name one of Presidio's own by its import path")
            if entry.pop("enabled", True):
                yield _from_entry(entry)
        except (ValueError, TypeError) as error:
            cause = re.sub(r"^(\w+)\.__init__\(\)", r"\1", str(error)).rstrip(".")
            raise ValueError(f"Recognizer {number}: {cause}.") from None


def _from_entry(entry: dict[str, Any]) -> EntityRecognizer:
    if not entry.get("name"):
        raise ValueError("it needs a name")
    languages = [language for language in entry.pop("supported_languages", None) or () if isinstance(language, dict)]
    entry["context"] = [word for each in (entry, *languages) for word in _texts("context", each.get("context"))]
    entry["deny_list"] = _texts("deny_list", entry.get("deny_list"))
    thresholds = entry.pop("score_thresholds", None)
    recognizer = PatternRecognizer.from_dict(entry)
    recognizer.score_thresholds = thresholds
    if not all(0 <= each.score <= 1 for each in recognizer.patterns):  # type: ignore[has-type]
        raise ValueError("a score must be between 0 and 1")
    return recognizer


def _from_code(path: str) -> list[EntityRecognizer]:
    """The path names a recognizer, a list of them, or a class or function that makes either."""
    named = resolve_name(path)
    if isinstance(named, type):
        _refuse_if_not_local(named)
    made = named() if callable(named) else named
    recognizers = list(made) if isinstance(made, list | tuple) else [made]
    if not recognizers or not all(isinstance(each, EntityRecognizer) for each in recognizers):
        raise ValueError("It must give a presidio_analyzer.EntityRecognizer, or a list of them.")
    return recognizers


def _checked(recognizer: EntityRecognizer) -> EntityRecognizer:
    _refuse_if_not_local(type(recognizer))
    _texts("context", recognizer.context)
    (name,) = _texts("The name", [recognizer.name])  # type: ignore[has-type]
    kinds = _texts("supported_entities", recognizer.supported_entities)
    if not kinds or not all(map(TYPE_NAME.fullmatch, kinds)):
        raise ValueError(f"The type of {name!r} must be capital letters, digits and underscores.")
    return recognizer


def _refuse_if_not_local(kind: type) -> None:
    """Presidio's other recognizers fetch a model or a suffix list, or send the text to a service."""
    for base in kind.__mro__:
        is_plain = base in {EntityRecognizer, LocalRecognizer, PhoneRecognizer} or issubclass(base, PatternRecognizer)
        if base.__module__.startswith("presidio_analyzer") and (base is EmailRecognizer or not is_plain):
            raise ValueError(f"{base.__name__} needs a download or a service, and detection uses neither.")


def _texts(what: str, items: object) -> list[str]:
    items = [] if items is None else items
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) and item.strip() for item in items):
        raise ValueError(f"{what} must be a list of texts, none of them empty. In YAML, put a number in quotes")
    return list(items)
