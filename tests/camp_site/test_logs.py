import logging
import sys

from camp_site.logs import ValueFreeFormatter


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
