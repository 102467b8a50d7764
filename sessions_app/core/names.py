import unicodedata
from collections.abc import Iterable


def namesake(name: str, others: Iterable[str]) -> str | None:
    """The first that differs from the name only in case or spacing. SQLite folds only ASCII, so this is no query."""
    return next((other for other in others if _folded(other) == _folded(name)), None)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
