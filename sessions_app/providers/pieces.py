"""What goes to a provider and what comes back, under OpenAI's names whatever the provider."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Settings = Mapping[str, Any]
ChatMessage = dict[str, Any]
# Gives the seconds for which the next text may be gathered, since nobody wants it sooner.
Pause = Callable[[], float]


class Chat(list[ChatMessage]):
    """A request's messages. `settings` holds its other fields, such as tools and temperature."""

    def __init__(self, messages: Iterable[ChatMessage] = (), settings: Settings | None = None) -> None:
        super().__init__(messages)
        self.settings = {name: value for name, value in (settings or {}).items() if value is not None}
        self.pause: Pause | None = None


@dataclass(frozen=True)
class ToolCallPiece:
    """Calls are numbered from 0. Only a call's first piece has its id and name. `arguments` is a fragment of JSON."""

    index: int
    id: str = ""
    name: str = ""
    arguments: str = field(default="", repr=False)


@dataclass(frozen=True)
class Ending:
    """The reason is stop, tool_calls, length or content_filter. A count is None unless the provider gave it."""

    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


Piece = str | ToolCallPiece | Ending
Emit = Callable[[Piece], None]


def texts_of(message: ChatMessage) -> list[str]:
    content = message.get("content") or ""
    return [content] if isinstance(content, str) else [part[part["type"]] for part in content]


def reply_limit(settings: Settings) -> int | None:
    return settings.get("max_completion_tokens") or settings.get("max_tokens")


def stop_sequences(settings: Settings) -> list[str]:
    stop = settings.get("stop") or []
    return list(filter(None, [stop] if isinstance(stop, str) else stop))
