"""The process that downloads and converts the built-in model. It prints each status as a line of JSON."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock, Timeout
from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from sessions_app.providers.builtin.download import DownloadStatus, failure


def main(repository: str, folder: Path) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _workspace(folder) as work:
            if not folder.is_dir():
                _install(repository, work).rename(folder)
    except Exception as error:
        print(_line(failure(_reason(error, folder))), flush=True)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


@contextmanager
def _workspace(folder: Path) -> Iterator[Path]:
    """An empty folder that one process holds at a time. The others pass on its progress while they wait."""
    work = folder.with_name(f".{folder.name}.partial")
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            with suppress(FileNotFoundError):
                print((work / "status").read_text(), flush=True)
    try:
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        yield work
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _install(repository: str, work: Path) -> Path:
    name, source, converted = repository.rpartition("/")[2], work / "source", work / "converted"

    class Progress(tqdm):
        def __init__(self, *, total: int | None, initial: int, **options: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.size, self.received = total or 0, initial

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            percent = min(100, 100 * self.received // max(self.size, 1))
            detail = f"Downloading {name}: {percent}% of {self.size / 1e6:.0f} MB."
            _announce(DownloadStatus("downloading", percent, detail), work)

    _announce(DownloadStatus("downloading", 0, f"Downloading the built-in model, {name}. This happens once."), work)
    for file in ("config.json", "tokenizer.json"):
        hf_hub_download(repository, file, local_dir=source, token=False)
    hf_hub_download(repository, "model.safetensors", local_dir=source, token=False, tqdm_class=Progress)
    _announce(DownloadStatus("converting", 100, f"Converting {name} for this machine."), work)
    # Its libraries take over a second to load, in which the download would show no progress.
    from sessions_app.providers.builtin.convert import convert

    convert(source, converted)
    # Otherwise a power cut could keep the rename and lose the contents.
    for path in converted.iterdir():
        with path.open("r+b") as written:
            os.fsync(written.fileno())
    return converted


def _announce(status: DownloadStatus, work: Path) -> None:
    print(_line(status), flush=True)
    (work / "next-status").write_text(_line(status))
    (work / "next-status").replace(work / "status")


def _line(status: DownloadStatus) -> str:
    return json.dumps(astuple(status))


def _reason(error: BaseException, folder: Path) -> str:
    """In our own words, because the client's can hold a proxy's password or a signed address."""
    match error:
        case errors.HfHubHTTPError():
            return f"the model hub answered with HTTP {error.response.status_code}. Try again later."
        case errors.LocalEntryNotFoundError() if error.__cause__:
            return _reason(error.__cause__, folder)
        case errors.OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE forbids the download. Unset it, or connect another model."
        case httpx2.RequestError() | errors.FileMetadataError() | errors.LocalEntryNotFoundError():
            return f"the model hub could not be reached ({type(error).__name__}). Check the network and any proxy."
        case OSError(strerror=str(cause)):
            return f"{folder.parent} could not be written ({cause})."
    return f"the downloaded files could not be converted ({type(error).__name__}). Try again."


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
