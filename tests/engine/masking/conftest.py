from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture(scope="module", autouse=True)
def one_day():
    """A stand-in for a date of birth keeps the age, so the same secret draws another on another day."""
    with time_machine.travel(datetime(2026, 12, 29, 12, tzinfo=UTC)):
        yield
