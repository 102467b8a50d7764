"""A program written against the release keeps working. contract/*.txt lists what the release offered."""

import pytest
from django.core.management import call_command

from tests.release.contract import app_facts, engine_facts
from tests.release.contract.facts import broken, released
from tests.release.contract.served_facts import served


@pytest.mark.parametrize("part", engine_facts.PARTS)
def test_the_engine_offers_what_was_released(part):
    assert broken(released(part), engine_facts.PARTS[part]()) == []


@pytest.mark.both_databases
@pytest.mark.parametrize("part", app_facts.PARTS)
def test_the_application_offers_what_was_released(part):
    assert broken(released(part), app_facts.PARTS[part]()) == []


@pytest.mark.both_databases
def test_a_server_has_the_released_frames_and_metrics(server, provider):
    assert broken(released("served"), served(server, provider)) == []


def test_every_change_to_a_model_has_its_migration(db):
    call_command("makemigrations", "--check", "--dry-run")


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        ("def(text, turn=0, *, key=None, **options)", True),
        ("def(text, turn=0, extra=1, *, key=None, more=2, **options)", True),
        ("def(text='', turn=0, key=None, **options)", True),
        ("def(message, turn=0, *, key=None, **options)", False),
        ("def(text, extra=1, turn=0, *, key=None, **options)", False),
        ("def(text, turn=1, *, key=None, **options)", False),
        ("def(text, turn, *, key=None, **options)", False),
        ("def(text, *, turn=0, key=None, **options)", False),
        ("def(text, /, turn=0, *, key=None, **options)", False),
        ("def(text, turn=0, **options)", False),
        ("def(text, turn=0, *, key=None, needed, **options)", False),
        ("def(text, turn=0, *, key=None)", False),
        ("async def(text, turn=0, *, key=None, **options)", False),
        ("attribute", False),
    ],
)
def test_a_signature_may_only_grow(now, holds):
    assert (not broken({"f": "def(text, turn=0, *, key=None, **options)"}, {"f": now})) is holds
