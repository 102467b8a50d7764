"""A saved session as a file: JSON, or a Fernet token around that JSON."""

import json
from os import PathLike, fsync
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

_FERNET_START = b"gAAAA"


def write(path: str | PathLike[str], data: dict[str, Any], key: str | bytes | None) -> None:
    content = json.dumps(data).encode()
    # Written beside its place and then moved, so that a crash leaves the earlier file whole.
    with TemporaryDirectory(dir=Path(path).parent) as folder:
        draft = Path(folder, "session")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.write(content if key is None else Fernet(key).encrypt(content))
            file.flush()
            fsync(file)
        draft.replace(path)


def read(path: str | PathLike[str], key: str | bytes | None) -> Any:
    content = Path(path).read_bytes()
    if key is None and content.startswith(_FERNET_START):
        raise ValueError("This saved session is encrypted. Give its key.")
    try:
        return json.loads(content if key is None else Fernet(key).decrypt(content))
    except InvalidToken:
        raise ValueError("This key does not open the file: it has another key or none, or is damaged.") from None
    except (json.JSONDecodeError, UnicodeError):
        raise ValueError("This is not a saved CAMP session, or it is damaged.") from None
