from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection, transaction

from sessions_app.chat.actions import start_session
from sessions_app.core import encryption, master_keys
from sessions_app.core.jobs import start_job
from sessions_app.models import AuditEvent, ChatSession, Job, Key
from sessions_app.ops import rotation
from tests.services import MASTER_KEY


@pytest.fixture
def sessions(session, agent, settings, tmp_path, monkeypatch):
    """Five sessions and a job, with the master key in a file."""
    settings.CAMP_MASTER_KEY, settings.CAMP_DATA_DIR = "", tmp_path
    master_keys.key_file().write_text(MASTER_KEY + "\n")
    monkeypatch.setattr(rotation, "BATCH", 2)
    start_job(agent, Job.Kind.WHAT_IF, {})
    return [session, *(start_session(agent, session.policy) for _ in range(4))]


def keys():
    """As a process that started now would read them."""
    rows = [*ChatSession.objects.values_list("pk", "wrapped_key"), *Job.objects.values_list("pk", "wrapped_key")]
    rows += Key.objects.values_list("pk", "wrapped")
    return {pk: encryption.open_with_any(encryption.master_ciphers(), wrapped, str(pk)) for pk, wrapped in rows}


def between_batches(monkeypatch, act):
    """Call act once, when the second batch of sessions has been read."""
    batches = rotation._batches

    def interrupted(model, column):
        for number, batch in enumerate(batches(model, column)):
            if model is ChatSession and number == 1:
                monkeypatch.setattr(rotation, "_batches", batches)
                act(batch)
            yield batch

    monkeypatch.setattr(rotation, "_batches", interrupted)


def test_every_key_is_rewrapped_and_the_old_master_key_is_set_aside(sessions):
    before = keys()

    result = rotation.rotate_keys()

    assert all(before.values())
    assert keys() == before
    assert result.rewrapped == len(before) == AuditEvent.objects.get(action="keys_rotated").details["rewrapped"]
    assert len(master_keys.accepted()) == 1
    assert master_keys.accepted() != [MASTER_KEY]
    assert result.retired_to.read_text() == MASTER_KEY + "\n"
    assert {file.stat().st_mode & 0o777 for file in (result.retired_to, master_keys.key_file())} == {0o600}


def test_stopped_halfway_all_is_readable_and_a_second_run_finishes(sessions, monkeypatch):
    def stop(batch):
        raise KeyboardInterrupt

    before = keys()
    between_batches(monkeypatch, stop)
    with pytest.raises(KeyboardInterrupt):
        rotation.rotate_keys()
    new, _ = master_keys.accepted()

    assert keys() == before
    assert 0 < rotation.rotate_keys().rewrapped < len(before)
    assert master_keys.accepted() == [new]
    assert keys() == before


def test_a_session_started_meanwhile_is_readable_and_one_erased_stays_erased(sessions, agent, monkeypatch):
    erased = []

    def work(batch):
        erased.append(batch[0][0])
        ChatSession.objects.filter(pk__in=erased).update(wrapped_key=b"")
        start_session(agent, sessions[0].policy)

    between_batches(monkeypatch, work)
    rotation.rotate_keys()

    assert [pk for pk, key in keys().items() if not key] == erased
    assert rotation.rotate_keys().unreadable == 0


def test_a_row_read_before_the_rotation_still_opens(sessions):
    sealed = ChatSession.objects.get(pk=sessions[0].pk).cipher.seal("text", "here")
    stale = ChatSession.objects.get(pk=sessions[0].pk)

    rotation.rotate_keys()

    assert stale.cipher.open(sealed, "here") == "text"


def test_a_damaged_key_is_counted_and_stops_nothing(sessions):
    ChatSession.objects.filter(pk=sessions[0].pk).update(wrapped_key=b"damaged")

    result = rotation.rotate_keys()

    assert (result.unreadable, result.rewrapped) == (1, len(keys()) - 1)


@pytest.mark.django_db(transaction=True)
def test_the_old_key_is_not_retired_under_a_session_that_is_not_yet_committed(sessions, agent):
    def rotate():
        try:
            return rotation.rotate_keys()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool, transaction.atomic():
        late = ChatSession(owner=agent, policy=sessions[0].policy)
        late.wrapped_key = encryption.new_wrapped_key(str(late.id))
        rotating = pool.submit(rotate)
        wait([rotating], timeout=0.5)
        late.save()

    assert rotating.result().retired_to
    assert keys()[late.id]
