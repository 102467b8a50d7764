import pytest

from tests.recording_provider import RecordingProvider
from tests.tool_provider import ToolHandler


@pytest.fixture(scope="session")
def running_provider():
    with RecordingProvider(ToolHandler) as provider:
        yield provider
