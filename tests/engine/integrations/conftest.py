import pytest

from tests.recording_provider import RecordingProvider
from tests.tool_provider import ToolHandler


@pytest.fixture(scope="session")
def running_tool_provider():
    with RecordingProvider(ToolHandler) as provider:
        yield provider


@pytest.fixture
def provider(running_tool_provider):
    running_tool_provider.reset()
    yield running_tool_provider
    running_tool_provider.resume()
