"""Getting the built-in model in the background, and saying how far along it is."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sessions_app.providers.config import Kind, ProviderConfig, builtin_model

State = Literal["waiting", "downloading", "converting", "ready", "failed"]


@dataclass(frozen=True)
class DownloadStatus:
    state: State
    percent: int
    # A whole sentence, for the terminal and the page.
    detail: str


_WAITING = DownloadStatus("waiting", 0, "The built-in model is about to be downloaded.")
_READY = DownloadStatus("ready", 100, "The built-in model is ready.")

_lock = threading.Lock()
_statuses: dict[Path, DownloadStatus] = {}
# A forked worker has none of the threads that would move these along.
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_statuses.clear)


def model_folder(config: ProviderConfig, models_dir: Path) -> Path:
    """It appears by a rename, so if it exists it is whole."""
    return models_dir.absolute() / f"{builtin_model(config.model).rpartition('/')[2]}-int8"


def download_status(config: ProviderConfig, models_dir: Path) -> DownloadStatus:
    if config.kind != Kind.BUILTIN:
        return _READY
    folder = model_folder(config, models_dir)
    # In this order, because the status is dropped once the folder exists.
    status = _statuses.get(folder, _WAITING)
    return _READY if os.path.isdir(folder) else status  # noqa: PTH112 (Path.is_dir raises on a forbidden parent)


def start_download(config: ProviderConfig, models_dir: Path, report: Callable[[str], None]) -> None:
    """Does nothing if the model is here or on its way. After a failure, tries again."""
    with _lock:
        state = download_status(config, models_dir).state
        if state == "ready":
            return
        folder = model_folder(config, models_dir)
        if folder in _statuses and state != "failed":
            return
        _statuses[folder] = _WAITING
    arguments = (builtin_model(config.model), folder, report)
    threading.Thread(target=_supervise, args=arguments, name="model-download", daemon=True).start()


def failure(reason: str) -> DownloadStatus:
    return DownloadStatus("failed", 0, f"The built-in model could not be set up: {reason}")


def _supervise(repository: str, folder: Path, report: Callable[[str], None]) -> None:
    try:
        outcome = _run_installer(repository, folder, report)
    except Exception as error:
        outcome = failure(f"its installer failed ({error}).")
    with _lock:
        if outcome.state == "ready":
            del _statuses[folder]
        else:
            _statuses[folder] = outcome
    report(outcome.detail)


def _run_installer(repository: str, folder: Path, report: Callable[[str], None]) -> DownloadStatus:
    """A process of its own keeps the conversion off this one's interpreter lock, and gives its memory back."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        # Xet keeps a cache and logs outside the data folder.
        "HF_HUB_DISABLE_XET": "1",
    }
    command = [sys.executable, "-P", "-m", f"{__package__}.install", repository, str(folder)]
    outcome, reported = None, None
    # The installer ends when its stdin closes, which is when this process does, however it goes.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as installer:
        for line in installer.stdout or ():
            status = DownloadStatus(*json.loads(line))
            if status.state == "failed":
                outcome = status
                continue
            _statuses[folder] = status
            if reported != (step := (status.state, status.percent // 10)):
                reported = step
                report(status.detail)
    if outcome is None and folder.is_dir():
        return _READY
    return outcome or failure(f"its installer stopped with code {installer.returncode}. It may have run out of memory.")
