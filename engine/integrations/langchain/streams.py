"""Restoring a streamed reply. Text flows on as it settles, and tool calls follow whole, at the end."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Protocol

from langchain_core.messages import AIMessageChunk, BaseMessageChunk
from langchain_core.outputs import ChatGenerationChunk, GenerationChunk
from langchain_core.runnables.config import run_in_executor
from langchain_core.runnables.utils import AddableDict

from engine.integrations.guard import Guard, ReplyStream
from engine.integrations.langchain.messages import CALL_BLOCKS, CALL_EXTRAS, REPLY_EXTRAS, TEXT_BLOCKS, restored

_HELD_BLOCKS = {*CALL_BLOCKS, "input_json_delta", "refusal"}
_HELD_EXTRAS = CALL_EXTRAS | REPLY_EXTRAS


class Restorer(Protocol):
    def feed(self, chunk: Any) -> list[Any]: ...

    def close(self) -> list[Any]: ...


def restore_stream(chunks: Iterator[Any], restorer: Restorer) -> Iterator[Any]:
    for chunk in chunks:
        yield from restorer.feed(chunk)
    yield from restorer.close()


async def restore_async_stream(chunks: AsyncIterator[Any], restorer: Restorer) -> AsyncIterator[Any]:
    async for chunk in chunks:
        for ready in restorer.feed(chunk):
            yield ready
    for ready in await run_in_executor(None, restorer.close):
        yield ready


class Completions:
    """A text model's chunks."""

    def __init__(self, guard: Guard) -> None:
        self._text = ReplyStream(guard)

    def feed(self, chunk: GenerationChunk) -> list[GenerationChunk]:
        return [chunk.model_copy(update={"text": self._text.feed(chunk.text)})]

    def close(self) -> list[GenerationChunk]:
        return [GenerationChunk(text=self._text.close())]


class ChatGenerations:
    """A chat model's chunks."""

    def __init__(self, guard: Guard) -> None:
        self._messages = Messages(guard)

    def feed(self, chunk: ChatGenerationChunk) -> list[ChatGenerationChunk]:
        return [ChatGenerationChunk(message=self._messages.feed(chunk.message), generation_info=chunk.generation_info)]

    def close(self) -> list[ChatGenerationChunk]:
        return [ChatGenerationChunk(message=message) for message in self._messages.close()]


class Messages:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._text = ReplyStream(guard)
        # The type and index of the block whose text is open. None while the content is a plain string.
        self._open_block: dict[str, Any] | None = None
        self._held: list[BaseMessageChunk] = []
        self._last: BaseMessageChunk | None = None

    def feed(self, chunk: BaseMessageChunk) -> BaseMessageChunk:
        self._last = chunk
        blocks = [] if isinstance(chunk.content, str) else chunk.content
        extras = chunk.additional_kwargs
        held_blocks = [block for block in blocks if _is_held(block)]
        held_extras = {name: value for name, value in extras.items() if name in _HELD_EXTRAS}
        calls = chunk.tool_call_chunks if isinstance(chunk, AIMessageChunk) else []
        if held_blocks or held_extras or calls:
            self._held.append(
                AIMessageChunk(content=held_blocks, additional_kwargs=held_extras, tool_call_chunks=calls)
            )

        update: dict[str, Any] = {"additional_kwargs": {name: extras[name] for name in extras.keys() - _HELD_EXTRAS}}
        if isinstance(chunk.content, str):
            update["content"] = self._text.feed(chunk.content)
        else:
            update["content"] = [ready for block in blocks if not _is_held(block) for ready in self._block(block)]
        if isinstance(chunk, AIMessageChunk):
            update |= {"tool_calls": [], "invalid_tool_calls": [], "tool_call_chunks": [], "chunk_position": None}
        return chunk.model_copy(update=update)

    def close(self) -> list[BaseMessageChunk]:
        if (last := self._last) is None:
            return []
        rest = self._text.close()
        if not isinstance(last, AIMessageChunk):
            return [last.model_copy(update={"content": rest, "additional_kwargs": {}, "response_metadata": {}})]
        # These two tell LangChain how to read the blocks, and it does not add them up.
        metadata = {name: last.response_metadata.get(name) for name in ("model_provider", "output_version")}
        ending = AIMessageChunk(
            content=rest if self._open_block is None else [self._open_block | {"text": rest}],
            id=last.id,
            response_metadata={name: value for name, value in metadata.items() if value},
            chunk_position="last",
        )
        if not self._held:
            return [ending]
        calls: Any = restored(self._held[0] + self._held[1:], self._guard)
        calls.content, calls.id, calls.response_metadata = calls.content or "", last.id, ending.response_metadata
        calls.chunk_position, ending.chunk_position = "last", None
        return [ending, calls]

    def _block(self, block: Any) -> Iterator[Any]:
        if isinstance(block, str):
            yield self._text.feed(block)
        elif block.get("type") in TEXT_BLOCKS and block.get("text"):
            place = {name: block[name] for name in ("type", "index") if name in block}
            if self._open_block not in (None, place):
                yield {**self._open_block, "text": self._text.close()}
                self._text = ReplyStream(self._guard)
            self._open_block = place
            yield block | {"text": self._text.feed(block["text"])}
        else:
            yield block


class Outputs:
    """What any runnable streams. Data other than text comes whole, at the end, since it may split a stand-in."""

    def __init__(self, guard: Guard, restore: Callable[[Any], Any]) -> None:
        self._guard, self._restore = guard, restore
        self._text: ReplyStream | None = None
        self._messages = Messages(guard)
        self._held: list[Any] = []

    def feed(self, chunk: Any) -> list[Any]:
        if isinstance(chunk, str):
            self._text = self._text or ReplyStream(self._guard)
            return [text] if (text := self._text.feed(chunk)) else []
        if isinstance(chunk, BaseMessageChunk):
            return [self._messages.feed(chunk)]
        if self._held and isinstance(chunk, AddableDict) and isinstance(self._held[-1], AddableDict):
            chunk = self._held.pop() + chunk
        self._held.append(chunk)
        return []

    def close(self) -> list[Any]:
        rest = self._text.close() if self._text else ""
        return [*([rest] if rest else []), *self._messages.close(), *map(self._restore, self._held)]


def _is_held(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in _HELD_BLOCKS
