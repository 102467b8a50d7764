import asyncio
import gc
import os
import signal
from pathlib import Path

import pytest
from channels.layers import get_channel_layer

from sessions_app.core import events
from tests.processes import MANAGE
from tests.recording_provider import RecordingProvider
from tests.server import METRICS_TOKEN, Server
from tests.services import Cluster, missing_servers

# A shell that runs the tests in the background ignores Ctrl-C, and the servers that they start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db")
        if uses_database and not item.get_closest_marker("one_database"):
            item.add_marker("both_databases")
    yield
    # These mostly wait, so they go first, while there is other work for the cores. pytest-django has sorted by now.
    items.sort(key=lambda item: not item.nodeid.startswith("tests/faults/"))
    # These are many short files, so the workers end together.
    items.sort(key=lambda item: item.nodeid.startswith("tests/engine/"))


def pytest_collection_finish():
    # What is imported by now stays, and each full collection would walk it.
    gc.freeze()


@pytest.fixture(scope="session")
def servers_installed():
    if missing := missing_servers():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs PostgreSQL and Redis: no {', '.join(missing)}")


@pytest.fixture(scope="session", autouse=True)
def on_servers(request):
    """With CAMP_TEST_SERVERS=1 the tests use PostgreSQL and Redis in place of the embedded mode."""
    if wanted := bool(os.environ.get("CAMP_TEST_SERVERS")):
        request.getfixturevalue("servers_installed")
    yield wanted
    if wanted:
        # Redis ends before this process does, and the listener for Stop would report that.
        asyncio.run_coroutine_threadsafe(leave_redis(), events._sending_loop()).result(30)


async def leave_redis():
    await get_channel_layer().flush()


@pytest.fixture(scope="session")
def running_provider():
    with RecordingProvider() as provider:
        yield provider


@pytest.fixture
def provider(running_provider):
    running_provider.reset()
    yield running_provider
    running_provider.resume()


@pytest.fixture(scope="session")
def provider_settings(running_provider):
    return {"CAMP_LLM_BASE_URL": running_provider.base_url, "CAMP_LLM_MODEL": "recorder", "CAMP_LLM_API_KEY": "test"}


@pytest.fixture(scope="session")
def server(tmp_path_factory, provider_settings, on_servers):
    folder = tmp_path_factory.mktemp("server")
    if on_servers:
        with Cluster(folder, CAMP_METRICS_TOKEN=METRICS_TOKEN, **provider_settings) as cluster:
            cluster.add("worker", "--beat")
            cluster.web.make_default("General")
            yield cluster.web
    else:
        command = [MANAGE[0], str(Path(__file__).with_name("camp_with_cached_files.py")), MANAGE[1]]
        with Server(folder / "data", command, CAMP_METRICS_TOKEN=METRICS_TOKEN, **provider_settings) as running:
            running.make_default("General")
            yield running
