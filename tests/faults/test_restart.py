"""A restart in mid-reply, with each part in a process of its own, as Compose runs them."""

import signal

import pytest
import requests

from tests.server import eventually
from tests.services import Cluster


@pytest.fixture(scope="module")
def cluster(servers_installed, tmp_path_factory, provider_settings):
    with Cluster(tmp_path_factory.mktemp("restart"), CAMP_LEASE_SECONDS="4", **provider_settings) as cluster:
        for queue in ("screen", "answer", "jobs"):
            cluster.add("worker", "--queue", queue)
        cluster.add("beat")
        yield cluster


@pytest.fixture(scope="module")
def web(cluster):
    return cluster.web


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_reply_under_way_is_finished_after_everything_restarts(cluster, open_page, provider, ending):
    page = open_page()
    provider.pause_after(2)
    page.type("Hello")
    assert provider.paused.wait(30)

    processes = [part.process for part in (cluster.web, *cluster.workers)]
    for process in processes:
        process.send_signal(ending)
    for process in processes:
        process.wait(30)
    assert provider.disconnected.wait(30)
    provider.resume()
    cluster.redis.restart()
    cluster.postgres.restart()
    cluster.web.__enter__()
    for worker in cluster.workers:
        worker.start()

    turn = page.settle()
    assert (turn["status"], turn["requests"], len(provider.requests)) == ("done", 2, 2)
    assert provider.requests[0] == provider.requests[1]
    eventually(lambda: requests.get(cluster.web.url + "/readyz", timeout=30).ok)
