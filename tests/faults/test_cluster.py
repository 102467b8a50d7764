"""Faults on PostgreSQL and Redis. The tests share one cluster, and each leaves it working."""

import json
import signal
import socket
import time
from contextlib import closing, contextmanager

import dj_database_url
import pytest
from celery import Celery
from django.db import ConnectionHandler
from websockets.exceptions import ConnectionClosed

from tests.chat_socket import ChatSocket
from tests.faults.page import RESUME_SECONDS, SSN
from tests.server import Visitor, eventually
from tests.services import Cluster, with_base64_opened

TRY_AGAIN_LATER = 1013


@pytest.fixture(scope="module")
def cluster(servers_installed, tmp_path_factory, provider_settings):
    with Cluster(tmp_path_factory.mktemp("cluster"), **provider_settings) as cluster:
        cluster.web.make_default("General")
        cluster.worker = cluster.add("worker", "--beat")
        yield cluster


@pytest.fixture(scope="module")
def web(cluster):
    return cluster.web


@pytest.fixture(scope="module", autouse=True)
def idle(web):
    """Opened first, so that its minute passes during the other tests."""
    with ChatSocket(Visitor(web.url, web.add_user("Support"))) as chat:
        yield chat, time.monotonic()


@contextmanager
def locked(cluster, page):
    """Hold a session's row, which stops its screening just before the commit."""
    with cluster.postgres.connect() as database, database.transaction():
        database.execute("SELECT 1 FROM sessions_app_chatsession WHERE id = %s FOR UPDATE", [page.session_id])
        yield


def wait_for_blocked_screenings(cluster, count):
    query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with cluster.postgres.connect() as database:
        eventually(lambda: database.execute(query).fetchone()[0] >= count)


def hold_in_mid_reply(page, provider):
    provider.pause_after(2)
    page.type("Hello")
    assert provider.paused.wait(30)


def assert_events_arrive(page):
    """With no resending, reconnecting or asking."""
    assert page.chat.finished(page.type("Still there"))["status"] == "done"


def assert_told_to_come_back(page):
    with pytest.raises(ConnectionClosed) as closed:
        page.chat.receive("refused")
    assert closed.value.rcvd.code == TRY_AGAIN_LATER


def test_redis_carries_no_readable_text(cluster, open_page, provider):
    page, provider.delay = open_page(), 0.05
    with socket.create_connection(("127.0.0.1", cluster.redis.port), timeout=30) as monitor:
        monitor.sendall(b"MONITOR\r\n")
        seen = monitor.recv(5)
        page.say("The marmalade is late")
        cluster.redis.client.echo("the end")
        while b"the end" not in seen:
            seen += monitor.recv(65536)

    readable = with_base64_opened(seen)
    assert f'[["{page.session_id}", "{next(iter(page.typed))}"'.encode() in readable
    assert b"reply.grew" in readable
    assert [text for text in ("marmalade", SSN, "You said") if text.encode() in readable] == []


def test_tasks_delivered_twice_make_one_turn_and_one_request(cluster, open_page, provider):
    page = open_page()
    with locked(cluster, page):
        client_id = page.type("Hello")
        page.chat.submit(page.typed[client_id], client_id)
        wait_for_blocked_screenings(cluster, 2)
        provider.pause_after(1)
    assert provider.paused.wait(30)
    with Celery(broker=cluster.redis.url, set_as_current=False) as sender:
        sender.send_task("camp.answer", [page.session_id], queue="answer")
    eventually(lambda: not cluster.redis.client.llen("answer"))
    time.sleep(0.5)
    provider.resume()

    assert page.settle()["status"] == "done"
    assert len(provider.requests) == 1


def test_a_message_whose_screening_loses_the_database_is_not_said_to_be_unsent(cluster, open_page, provider):
    page = open_page()
    with locked(cluster, page), cluster.postgres.connect() as database:
        client_id = page.type("Hello")
        page.chat.submit(page.typed[client_id], client_id)
        wait_for_blocked_screenings(cluster, 2)
        database.execute(
            "SELECT pg_terminate_backend((SELECT min(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock'))"
        )
        assert json.loads(page.chat.socket.recv(timeout=30)) == {"type": "delayed", "id": client_id}

    assert page.chat.finished(client_id)["status"] == "done"
    assert len(provider.requests) == 1


def test_a_long_screening_outlasts_the_loss_of_its_database_connection(cluster, open_page, provider):
    page, provider.chunk_size = open_page(), 50_000
    provider.reply = lambda messages: f"You said: {messages[-1]['content']}"
    page.chat.send(type="sync", after=0, progress=True)
    client_id = page.type("It was left outside in the rain, and the box was wet through. " * 400 + "That is all")
    eventually(lambda: page.chat.receive("progress")["done"])
    with cluster.postgres.connect() as database:
        others = "backend_type = 'client backend' AND state = 'idle'"
        database.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")

    assert page.chat.finished(client_id)["status"] == "done"


def test_two_tabs_screened_at_once_each_get_a_turn(cluster, open_page):
    page = open_page()
    with ChatSocket(page.visitor, page.session_id) as other, locked(cluster, page):
        page.type("From one tab")
        wait_for_blocked_screenings(cluster, 1)
        page.chat, first_tab = other, page.chat
        page.type("From another")
        page.chat = first_tab
        wait_for_blocked_screenings(cluster, 2)

    assert page.settle()["status"] == "done"


def test_nothing_is_sent_while_the_ledger_refuses_rows(cluster, open_page, provider):
    page = open_page()
    with cluster.postgres.connect() as database:
        database.execute("ALTER TABLE sessions_app_rendering ADD CONSTRAINT broken CHECK (false) NOT VALID")
        try:
            assert page.say("Hello")["status"] == "failed"
        finally:
            database.execute("ALTER TABLE sessions_app_rendering DROP CONSTRAINT broken")

    assert provider.requests == page.ledger(0) == []


def test_a_killed_workers_screening_and_reply_resume_though_redis_is_flushed_too(cluster, open_page, provider):
    replying, screening, queued = open_page(), open_page(), open_page()
    hold_in_mid_reply(replying, provider)
    with locked(cluster, screening):
        screening.type("Being screened")
        wait_for_blocked_screenings(cluster, 1)
        cluster.worker.stop()
    queued.type("In the queue")
    eventually(lambda: cluster.redis.client.llen("screen"))
    cluster.redis.client.flushall()
    provider.resume()
    cluster.worker.start()

    deadline = time.monotonic() + RESUME_SECONDS
    turns = [page.settle(deadline) for page in (screening, queued, replying)]
    assert [(turn["status"], turn["requests"]) for turn in turns] == [("done", 1), ("done", 1), ("done", 2)]


def test_a_worker_that_freezes_holding_a_lock_is_replaced_and_changes_nothing_on_waking(cluster, open_page, provider):
    replying, screening, stale = open_page(), open_page(), cluster.worker
    answer, provider.reply = provider.reply, lambda messages: "An answer from the stale worker"
    hold_in_mid_reply(replying, provider)
    provider.reply = answer
    with locked(cluster, screening):
        screening.type("Being screened")
        wait_for_blocked_screenings(cluster, 1)
        stale.process.send_signal(signal.SIGSTOP)
    provider.resume()
    cluster.worker = cluster.add("worker", "--beat")

    deadline = time.monotonic() + RESUME_SECONDS
    assert [page.settle(deadline)["status"] for page in (screening, replying)] == ["done", "done"]
    before = replying.stored_turns(), screening.stored_turns()
    stale.process.send_signal(signal.SIGCONT)
    time.sleep(1)
    # A worker finishes its tasks before it leaves.
    stale.process.terminate()
    stale.process.wait(30)
    assert (replying.stored_turns(), screening.stored_turns()) == before


def test_redis_restarting_loses_nothing_and_open_sockets_hear_again(cluster, open_page, provider):
    replying, sending, bystander = open_page(), open_page(), open_page()
    hold_in_mid_reply(replying, provider)
    cluster.redis.stop()
    try:
        provider.resume()
        sending.type("While it is down")
        assert_told_to_come_back(sending)
        time.sleep(2)
    finally:
        cluster.redis.start()

    assert [page.settle()["status"] for page in (sending, replying)] == ["done", "done"]
    assert_events_arrive(bystander)


def test_a_worker_with_tasks_in_reserve_outlives_redis(cluster, open_page):
    page = open_page()
    with locked(cluster, page):
        client_id = page.type("Hello")
        for _ in range(3):
            page.chat.submit(page.typed[client_id], client_id)
        wait_for_blocked_screenings(cluster, 2)
        eventually(lambda: cluster.redis.client.hlen("unacked") >= 2)
        cluster.redis.stop()
        time.sleep(0.5)
        cluster.redis.start()

    assert page.say("Again")["status"] == "done"
    assert cluster.worker.process.poll() is None


def test_postgresql_restarting_loses_nothing_and_open_sockets_work_again(cluster, open_page, provider):
    replying, sending, bystander = open_page(), open_page(), open_page()
    hold_in_mid_reply(replying, provider)
    cluster.postgres.stop()
    try:
        provider.resume()
        sending.type("While it is down")
        assert_told_to_come_back(sending)
    finally:
        cluster.postgres.start()

    assert sending.settle()["status"] == "done"
    replying.settle()
    assert_events_arrive(bystander)


def test_a_pool_full_of_dead_connections_serves_the_next_query(cluster, django_db_blocker):
    settings = dj_database_url.parse(cluster.postgres.url, engine="camp_site.postgresql")
    settings["OPTIONS"] = {"application_name": "doomed", "pool": {"min_size": 10, "timeout": 10}}
    pooled = ConnectionHandler({"default": {}, "doomed": settings})["doomed"]
    pooled.pool.open(wait=True)
    with cluster.postgres.connect() as database:
        database.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'doomed'"
        )

    with django_db_blocker.unblock(), closing(pooled.pool), closing(pooled):
        assert pooled.cursor().execute("SELECT 1").fetchone() == (1,)


def test_a_socket_idle_for_a_minute_still_works(idle, provider):
    chat, opened = idle
    time.sleep(max(0, opened + 61 - time.monotonic()))

    assert chat.say("Hello")["reply_text"] == "You said: Hello"


def test_killing_the_web_process_does_not_disturb_a_reply(web, open_page, provider):
    page = open_page()
    hold_in_mid_reply(page, provider)
    web.process.kill()
    web.process.wait()
    page.type("While it is down")
    provider.resume()
    web.__enter__()

    page.settle()
    assert [(turn["status"], turn["requests"]) for turn in page.stored_turns()] == [("done", 1), ("done", 1)]
