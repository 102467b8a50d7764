"""Log lines that cannot quote a conversation."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

OWN_PACKAGES = ("camp_site", "engine", "sessions_app")
MASK = "***"
LONGEST_MESSAGE = 500

_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-z]")
_QUOTED = re.compile(r"""(?<!\w)b?(["']).*(?:\1|$)""", re.DOTALL)
_PLAIN_WORD = re.compile(r"\(?([A-Za-z]+(?:['-][a-z]+)*)[).,:;!?]*")


class LibraryFilter(logging.Filter):
    """Leaves of another library's line only its own wording, and the place that logged it."""

    def filter(self, record: logging.LogRecord) -> bool:
        # Another handler's formatter may have left the exception's message here.
        record.exc_text = None
        if record.name.partition(".")[0] not in OWN_PACKAGES:
            try:
                wording = _own_wording(record.msg, _words_in(record.pathname))
            except Exception:
                wording = MASK
            record.msg, record.args = f"{record.name} ({record.filename}:{record.lineno}): {wording}", ()
            record.facts = {}
        return True


def _own_wording(message: str, vocabulary: frozenset[str]) -> str:
    """A name has no shape to find it by, but it is seldom a word of the file that logged it."""
    text = _QUOTED.sub(MASK, _PLACEHOLDER.sub(MASK, message[:LONGEST_MESSAGE]))
    kept: list[str] = []
    for token in text.split():
        word = _PLAIN_WORD.fullmatch(token)
        starts_sentence = not kept or kept[-1].endswith(".")
        if word and word[1] in vocabulary and (starts_sentence or not word[1].istitle()):
            kept.append(token)
        elif kept[-1:] != [MASK]:
            kept.append(MASK)
    return " ".join(kept)


@lru_cache(maxsize=64)
def _words_in(source_file: str) -> frozenset[str]:
    return frozenset(re.findall(r"[A-Za-z]+(?:['-][a-z]+)*", Path(source_file).read_text("utf-8")))


class ValueFreeFormatter(logging.Formatter):
    """Gives a traceback's frames and exception types, but no exception's message: libraries quote their input there."""

    def formatException(self, ei: Any) -> str:
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(_describe(error) for error in reversed(chain))


class JsonFormatter(ValueFreeFormatter):
    """One object a line, with the counts, types and timings given as `extra={"facts": ...}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        facts = {name: fact for name, fact in getattr(record, "facts", {}).items() if name not in line}
        return json.dumps(line | facts, default=_without_contents)


def _without_contents(fact: object) -> str:
    return str(fact) if isinstance(fact, UUID) else type(fact).__name__


def _describe(error: BaseException) -> str:
    return "".join(traceback.format_tb(error.__traceback__)) + f"{type(error).__module__}.{type(error).__qualname__}"
