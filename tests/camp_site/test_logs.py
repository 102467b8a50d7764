import asyncio
import json
import logging
import sys

import pytest

from camp_site.logs import JsonFormatter, LibraryFilter, ValueFreeFormatter
from tests.server import camp


def test_a_traceback_names_types_and_frames_but_quotes_no_text():
    typed = "Michael Torres"
    try:
        try:
            int(typed)
        except ValueError as error:
            raise KeyError(typed) from error
    except KeyError:
        line = ValueFreeFormatter().format(logging.makeLogRecord({"msg": "Failed", "exc_info": sys.exc_info()}))

    assert all(part in line for part in ("ValueError", "KeyError", "int(typed)"))
    assert typed not in line


def logged(name, message, *args, source=asyncio.base_events.__file__, **extra):
    record = logging.LogRecord(name, logging.ERROR, source, 1, message, args, None)
    vars(record).update(extra)
    assert LibraryFilter().filter(record)
    return json.loads(JsonFormatter().format(record))


@pytest.mark.parametrize(
    "value", ["Michael Torres", "michael torres", "512-34-7891", 4872, "the@loop.com", "'the loop'", "Future", "José"]
)
def test_a_library_keeps_its_wording_and_loses_values(value):
    lines = [
        logged("asyncio", "Unhandled exception in %s", value),
        logged("asyncio", "Unhandled exception in %(what)r", {"what": value}),
        logged("asyncio", f"Unhandled exception in {value}", facts={"what": value}),
    ]

    assert {line["message"] for line in lines} == {"asyncio (base_events.py:1): Unhandled exception in ***"}
    assert all(set(line) == {"time", "level", "logger", "message"} for line in lines)


def test_a_line_that_cannot_be_examined_is_masked_whole():
    assert logged("asyncio", ValueError("the loop"))["message"] == "asyncio (base_events.py:1): ***"
    assert logged("asyncio", "the loop", source="gone.py")["message"] == "asyncio (gone.py:1): ***"


def test_camps_own_lines_keep_their_facts():
    facts = {"types": {"PERSON": 1}, "ms": 7.5, "level": "x", "error": ValueError("Torres")}
    line = logged("sessions_app.activity", "screened %d", 1, facts=facts)

    assert (line["message"], line["level"]) == ("screened 1", "ERROR")
    assert (line["types"], line["ms"], line["error"]) == ({"PERSON": 1}, 7.5, "ValueError")


@pytest.mark.parametrize(("log_format", "shows_activity"), [("plain", False), ("JSON", True)])
def test_the_settings_filter_both_formats(tmp_path, log_format, shows_activity):
    script = (
        "import logging; logging.getLogger('sessions_app.activity').info('screened');"
        "logging.getLogger('kombu').error('%s', 'Torres')"
    )
    log = camp(tmp_path, "shell", "-c", script, CAMP_LOG_FORMAT=log_format).stderr

    assert "kombu" in log
    assert "Torres" not in log
    assert ('"message": "screened"' in log) == ("screened" in log) == shows_activity
