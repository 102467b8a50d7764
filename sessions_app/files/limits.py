from collections.abc import Iterable

from sessions_app.core.errors import Refused

LARGEST_FILE = 10 * 1024 * 1024
MOST_CHARACTERS = 200_000
MOST_UNPACKED = 64 * 1024 * 1024
MOST_ENCLOSED = 30
TOO_MUCH_TEXT = f"This file holds too much text. The limit is {MOST_CHARACTERS:,} characters, so split it into parts."


def join_within_limit(pieces: Iterable[str], most: int = MOST_CHARACTERS) -> str:
    """One piece a line. Stops reading at the piece that passes the limit."""
    kept, length = [], -1
    for piece in pieces:
        length += len(piece) + 1
        if length > most:
            raise Refused(TOO_MUCH_TEXT)
        kept.append(piece)
    return "\n".join(kept)
