"""One provider per configuration and process, so that connections and loaded weights are shared."""

import os
import threading
from functools import cache
from pathlib import Path

from sessions_app.providers.base import Provider
from sessions_app.providers.builtin.provider import BuiltinProvider
from sessions_app.providers.config import Kind, ProviderConfig
from sessions_app.providers.remote import RemoteProvider

_lock = threading.Lock()


def provider_for(config: ProviderConfig, models_dir: Path) -> Provider:
    with _lock:
        return _provider(config, models_dir, os.getpid())


@cache
def _provider(config: ProviderConfig, models_dir: Path, process: int) -> Provider:
    """`process` is part of the key because a provider's threads do not survive a fork."""
    match config.kind:
        case Kind.BUILTIN:
            return BuiltinProvider(config, models_dir)
        case Kind.OPENAI | Kind.AZURE | Kind.ANTHROPIC:
            return RemoteProvider(config)
