import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\w,{}]+\})\+")


def test_no_group_is_possessive():
    """Before Python 3.11.5, as on Debian 12, `(?:x)*+` can end in the wrong place. Write `(?>(?:x)*)`."""
    sources = [path for package in ("camp_site", "engine", "sessions_app") for path in (ROOT / package).rglob("*.py")]
    assert sources
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text())] == []
