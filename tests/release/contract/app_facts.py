"""What the application offers to operators and their scripts, and what stored data names."""

import argparse
import os
import runpy
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from django.conf import settings as site
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

from tests.release.contract.facts import Facts, signature

# A value for each variable, and the Django setting that shows its effect.
VARIABLES = {
    "CAMP_DATA_DIR": ("/srv/camp", "CAMP_DATA_DIR"),
    "CAMP_MASTER_KEY": ("an invented master key", "CAMP_MASTER_KEY"),
    "CAMP_OTHER_MASTER_KEYS": ("an invented older key", "CAMP_OTHER_MASTER_KEYS"),
    "CAMP_ADMIN_PASSWORD": ("an invented password", "CAMP_ADMIN_PASSWORD"),
    "CAMP_ALLOWED_HOSTS": ("a.test, b.test", "ALLOWED_HOSTS"),
    "CAMP_PUBLIC_URL": ("https://camp.test", "CAMP_PUBLIC_URL"),
    "CAMP_METRICS_TOKEN": ("an-invented-token", "CAMP_METRICS_TOKEN"),
    "CAMP_LOG_FORMAT": ("json", "CAMP_LOG_FORMAT"),
    "REDIS_URL": ("redis://127.0.0.1/3", "CELERY_BROKER_URL"),
}
PROVIDER_VARIABLES = {
    "CAMP_LLM_BASE_URL": ("http://127.0.0.1/v1", "base_url"),
    "CAMP_LLM_MODEL": ("small", "model"),
    "CAMP_LLM_API_KEY": ("an-invented-key", "api_key"),
    "CAMP_LLM_TIMEOUT": ("77", "timeout"),
    "CAMP_LLM_CONTEXT_TOKENS": ("7777", "context_tokens"),
}


def models() -> Facts:
    package, facts = import_module("sessions_app.models"), {}
    for name in package.__all__:
        if not (meta := getattr(getattr(package, name), "_meta", None)):
            continue
        facts[name] = f"table {meta.db_table}"
        for field in meta.get_fields():
            target = f" to {field.related_model.__name__}" if field.is_relation else ""
            facts[f"{name}.{field.name}"] = field.get_internal_type() + target
            facts |= {f"{name}.{field.name} {value}": "a choice" for value, _ in getattr(field, "choices", None) or ()}
    return facts


def commands() -> Facts:
    facts = {}
    for name in sorted(name for name, app in get_commands().items() if app == "sessions_app"):
        load_command_class("sessions_app", name).add_arguments(parser := argparse.ArgumentParser(add_help=False))
        facts.update(_flags(f"camp {name}", parser))
    with patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse:
        with suppress(SystemExit):
            resolve_name("engine.detection.training.__main__:main")()
        return facts | dict(_flags("python -m engine.detection.training", parse.call_args.args[0]))


def settings() -> Facts:
    facts, unset = {}, _settings_under({})
    for name, (value, setting) in VARIABLES.items():
        facts[f"{name} unset"] = f"{setting} = {unset[setting]!r}".replace(f"{Path.cwd()}/", "")
        facts[f"{name}={value}"] = f"{setting} = {_settings_under({name: value})[setting]!r}"
    url = "postgres://camp@127.0.0.1/desk"
    facts["DATABASE_URL unset"] = unset["DATABASES"]["default"]["NAME"].name
    facts[f"DATABASE_URL={url}"] = _settings_under({"DATABASE_URL": url})["DATABASES"]["default"]["NAME"]
    environment = {name: value for name, (value, _) in PROVIDER_VARIABLES.items()}
    provider = resolve_name("sessions_app.providers.config_from_environment")(environment)
    for name, (value, field) in PROVIDER_VARIABLES.items():
        facts[f"{name}={value}"] = f"the provider's {field} = {getattr(provider, field)!r}"
    # Its effect takes a whole detector to show, which the detector's own tests load.
    engine = Path(import_module("engine").__file__).parent
    if any('"CAMP_SPACY_MODEL"' in path.read_text(encoding="utf-8") for path in engine.rglob("*.py")):
        facts["CAMP_SPACY_MODEL"] = "named in the engine"
    return facts


def routes() -> Facts:
    return dict(_routes("/", get_resolver()))


def tasks() -> Facts:
    """Only what a worker imports by itself counts: other tests register tasks by importing them."""
    app, facts = resolve_name("camp_site.celery.app"), {}
    for module in app.conf.include:
        import_module(module)
    for name, task in sorted(app.tasks.items()):
        if task.run.__module__ in app.conf.include:
            facts[name] = signature(task.run)
            facts[f"{name} queue"] = app.conf.task_routes[name]["queue"]
    facts |= {f"{entry['task']} schedule": "periodic" for entry in app.conf.beat_schedule.values()}
    return facts | {f"camp.job kind {kind}": "runs" for kind in resolve_name("sessions_app.tasks.WORKS")}


def paths() -> Facts:
    facts = {
        path: "callable"
        for path in ("camp_site.asgi.application", "camp_site.cli.main")
        if callable(resolve_name(path))
    }
    facts["camp_site.celery.app"] = f"Celery app {resolve_name('camp_site.celery.app').main}"
    facts |= {f"sign-in backend {path}": "accepted" for path in site.AUTHENTICATION_BACKENDS}
    # Django signs a stored sign-in with the name of the store's class.
    facts["sign-in salt"] = import_module(site.SESSION_ENGINE).SessionStore().key_salt
    facts["sign-in cookie"] = site.SESSION_COOKIE_NAME
    # The tests' own settings have a quicker hasher.
    for path in _settings_under({})["PASSWORD_HASHERS"]:
        facts[f"password hash {resolve_name(path).algorithm}"] = "accepted"
    return facts


def migrations() -> Facts:
    folder = Path(import_module("sessions_app.migrations").__file__).parent
    return {path.name: sha256(path.read_text("utf-8").encode()).hexdigest() for path in sorted(folder.glob("0*.py"))}


def _settings_under(environment: dict[str, str]) -> dict:
    with patch.dict(os.environ, environment, clear=True):
        return runpy.run_path(import_module("camp_site.settings").__file__)


def _flags(command: str, parser: argparse.ArgumentParser) -> Iterator[tuple[str, str]]:
    needed = [(action.option_strings or ["an argument"])[0] for action in parser._actions if action.required]
    yield command, f"needs {', '.join(needed) or 'nothing'}"
    positions = count(1)
    for action in parser._actions:
        default = action.default.name if isinstance(action.default, Path) else action.default
        takes = {None: "a value", 0: "no value"}.get(action.nargs, f"{action.nargs} values")
        repeats = ", repeatable" * isinstance(action, argparse._AppendAction)
        for flag in action.option_strings or [f"argument {next(positions)}"]:
            yield f"{command} {flag}", f"takes {takes}{repeats}, default {default!r}"
            yield from ((f"{command} {flag} {choice}", "a choice") for choice in action.choices or ())


def _routes(prefix: str, resolver: URLResolver) -> Iterator[tuple[str, str]]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _routes(f"{prefix}{entry.pattern}", entry)
        elif entry.name:
            yield f"{prefix}{entry.pattern}", entry.name


PARTS: dict[str, Callable[[], Facts]] = {
    part.__name__: part for part in (models, commands, settings, routes, tasks, paths, migrations)
}
