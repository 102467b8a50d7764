"""The built-in model as a provider."""

import atexit
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sessions_app.providers.base import POLL_SECONDS, Chat, Emit, Provider, beyond_plain_chat
from sessions_app.providers.builtin.download import download_status, model_folder, start_download
from sessions_app.providers.config import ProviderConfig, builtin_model
from sessions_app.providers.errors import ProviderError

if TYPE_CHECKING:
    from sessions_app.providers.builtin.model import Model

logger = logging.getLogger(__name__)

_WINDOW_TOKENS = 8192
# Well inside the window, because the whole prompt is read again before each reply's first word.
_CONTEXT_TOKENS = 2048
_TAKES = ("temperature", "top_p", "stop", "max_tokens", "max_completion_tokens")

# Replies take turns: side by side they would share the same cores and all finish late.
_turn = threading.Lock()
_exiting = threading.Event()
_models: dict[Path, "Model"] = {}


class BuiltinProvider(Provider):
    def __init__(self, config: ProviderConfig, models_dir: Path) -> None:
        context_tokens = min(config.context_tokens or _CONTEXT_TOKENS, _WINDOW_TOKENS)
        super().__init__(config.name or "Built-in", builtin_model(config.model), context_tokens)
        self._config = config
        self._models_dir = models_dir

    def _why_not(self, chat: Chat) -> str | None:
        return beyond_plain_chat(chat, "The built-in trial model", _TAKES)

    def _begin(self, chat: Chat, emit: Emit) -> Future[None]:
        reply: Future[None] = Future()
        threading.Thread(target=self._settle, args=(reply, chat, emit), name="builtin-reply", daemon=True).start()
        return reply

    def _settle(self, reply: Future[None], chat: Chat, emit: Emit) -> None:
        # The future is never marked as running, so that it can be cancelled at any time.
        with suppress(InvalidStateError):
            try:
                self._reply(chat, emit, lambda: reply.cancelled() or _exiting.is_set())
            except Exception as error:
                reply.set_exception(error)
            else:
                reply.set_result(None)

    def _reply(self, chat: Chat, emit: Emit, stopped: Callable[[], bool]) -> None:
        # A separate worker has not asked for the model yet, and a Retry should try a failed download again.
        start_download(self._config, self._models_dir, logger.info)
        while (status := download_status(self._config, self._models_dir)).state != "ready" and not stopped():
            if status.state == "failed":
                raise ProviderError("model_unavailable", status.detail, nothing_sent=True)
            time.sleep(POLL_SECONDS)
        folder = model_folder(self._config, self._models_dir)
        with _turn:
            if stopped():
                return
            if folder not in _models:
                _models[folder] = _load(folder)
            _models[folder].generate(chat, emit, stopped, _WINDOW_TOKENS, chat.settings, emit)


def _load(folder: Path) -> "Model":
    from sessions_app.providers.builtin.model import Model

    try:
        return Model(folder)
    except Exception:  # The tokenizer raises nothing narrower.
        message = (
            f"The built-in model could not be loaded. Ask an admin to check the free memory, or to delete "
            f"{folder.name} from the models folder so that it is downloaded again."
        )
        raise ProviderError("model_unavailable", message, nothing_sent=True) from None


@atexit.register
def _stop_generating() -> None:
    """CTranslate2's thread aborts the process if it calls back into an interpreter that is shutting down."""
    _exiting.set()
    with _turn:
        while _models:
            _models.popitem()[1].close()
