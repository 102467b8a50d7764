import pytest
from cryptography.exceptions import InvalidTag
from django.apps import apps

from sessions_app.actions import rotation
from sessions_app.actions.sessions import start_session
from sessions_app.models import ChatSession, Key

NEW = "the master key that comes next"


def test_a_rotation_stopped_halfway_leaves_all_readable_and_a_second_run_ends_it(
    agent, session, say, settings, monkeypatch
):
    monkeypatch.setattr(rotation, "BATCH", 1)
    for each in (session, start_session(agent, session.policy)):
        say("Hello", to=each)
    old = settings.CAMP_MASTER_KEY
    settings.CAMP_MASTER_KEY, settings.CAMP_OTHER_MASTER_KEY = NEW, old

    assert next(rotation.rotate_keys()) == 1
    assert [each.title for each in ChatSession.objects.all()] == ["Hello"] * 2

    assert sum(rotation.rotate_keys()) == 1 + len(Key.Purpose)
    settings.CAMP_OTHER_MASTER_KEY = ""
    assert [each.title for each in ChatSession.objects.all()] == ["Hello"] * 2
    settings.CAMP_MASTER_KEY = old
    with pytest.raises(InvalidTag):
        Key.objects.first().unwrap()


def test_rotation_knows_of_every_wrapped_key():
    fields = [field for model in apps.get_models() for field in model._meta.fields]

    assert {field.model: field.name for field in fields if field.name.startswith("wrapped")} == rotation.WRAPPED
