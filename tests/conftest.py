import signal

import pytest

from tests.recording_provider import RecordingProvider
from tests.server import Server

# A shell that runs the tests in the background ignores Ctrl-C, and the servers that they start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
def server(tmp_path_factory, provider_settings):
    with Server(tmp_path_factory.mktemp("server") / "data", **provider_settings) as running:
        yield running
