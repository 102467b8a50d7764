"""Log lines that cannot quote a conversation."""

import logging
import traceback
from typing import Any


class ValueFreeFormatter(logging.Formatter):
    """Gives a traceback's frames and exception types, but no exception's message: libraries quote their input there."""

    def formatException(self, ei: Any) -> str:
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(_describe(error) for error in reversed(chain))


def _describe(error: BaseException) -> str:
    return "".join(traceback.format_tb(error.__traceback__)) + f"{type(error).__module__}.{type(error).__qualname__}"
