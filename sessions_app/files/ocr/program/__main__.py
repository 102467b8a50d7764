"""Takes a pickled list of (file, page of a PDF or None) on standard input. Writes a line of JSON for each."""

import json
import os
import pickle
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .lines import Reader

_MOST_MEMORY = 2 * 2**30


def main(seconds: int, most_pages: int) -> None:
    os.nice(5)
    # A core dump would put the picture on disk. The CPU limit holds even if the process that waits has died.
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds + 1, resource.RLIMIT_DATA: _MOST_MEMORY}
    for kind, limit in limits.items():
        # The system's own limit may be lower.
        with suppress(ValueError):
            resource.setrlimit(kind, (limit, limit))
    for data, page in pickle.load(sys.stdin.buffer):
        print(json.dumps(_read(data, page, most_pages)), flush=True)


def _read(data: bytes, page: int | None, most_pages: int) -> dict[str, str]:
    from .pages import Unreadable, page_of_pdf, pages_of_picture

    def texts() -> Iterator[tuple[str, bool]]:
        for picture in pages_of_picture(data, most_pages) if page is None else [page_of_pdf(data, page)]:
            yield _reader().read(picture)

    try:
        pages = list(texts())
    except Unreadable as cause:
        return {"text": "", "gap": str(cause)}
    text = "\n\n".join(text for text, _ in pages if text)
    if not all(is_whole for _, is_whole in pages):
        return {"text": text, "gap": "It is too small or blurred, or in a script that CAMP cannot read."}
    return {"text": text, "gap": "" if text else "CAMP found no text in it."}


@cache
def _reader() -> "Reader":
    """Loaded late, so that a picture over the limits is refused at once."""
    from .lines import Reader

    return Reader()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
