"""The real 135M model, converted once and kept between test runs."""

import os
import time
from pathlib import Path

from sessions_app.providers import Kind, ProviderConfig
from sessions_app.providers.builtin import download_status, start_download

TRIAL_CONFIG = ProviderConfig(Kind.BUILTIN, "HuggingFaceTB/SmolLM2-135M-Instruct")


def trial_models_dir() -> Path:
    """A models folder that holds the converted 135M model. The first call on a machine downloads it."""
    models_dir = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "camp-tests" / "models"
    start_download(TRIAL_CONFIG, models_dir, print)
    status = settled_status(models_dir)
    if status.state == "failed":
        raise RuntimeError(status.detail)
    return models_dir


def settled_status(models_dir):
    while (status := download_status(TRIAL_CONFIG, models_dir)).state not in {"ready", "failed"}:
        time.sleep(0.05)
    return status
