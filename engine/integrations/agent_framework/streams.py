"""A streamed reply: text is restored as it arrives, and tool calls once they are whole."""

from collections.abc import AsyncIterator, Iterator

from agent_framework import ChatResponse, ChatResponseUpdate, Content, ResponseStream

from engine.integrations.agent_framework.messages import copy_of, restored
from engine.integrations.guard import Guard, ReplyStream


async def restore_stream(
    stream: ResponseStream[ChatResponseUpdate, ChatResponse], guard: Guard
) -> AsyncIterator[ChatResponseUpdate]:
    reply = _Reply(guard)
    try:
        async for update in stream:
            for restored_update in reply.feed(update):
                yield restored_update
    finally:
        await stream.close()
    for restored_update in reply.close():
        yield restored_update


class _Reply:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._text = ReplyStream(guard)
        self._last_text = Content.from_text("")
        self._calls: list[Content] = []
        self._message_id: str | None = None

    def feed(self, update: ChatResponseUpdate) -> Iterator[ChatResponseUpdate]:
        if update.merge_mode == "replace":
            self._text, self._calls = ReplyStream(self._guard), []
            yield copy_of(update, contents=restored(update.contents, self._guard))
            return
        if update.message_id and self._message_id not in (None, update.message_id):
            yield from self._flush()
        self._message_id = update.message_id or self._message_id
        contents = [changed for content in update.contents for changed in self._content(content)]
        # A caller may stop reading at the finish reason.
        if update.finish_reason:
            contents += self._held()
        yield copy_of(update, contents=contents)

    def close(self) -> Iterator[ChatResponseUpdate]:
        return self._flush()

    def _flush(self) -> Iterator[ChatResponseUpdate]:
        if contents := self._held():
            yield ChatResponseUpdate(role="assistant", contents=contents, message_id=self._message_id)

    def _content(self, content: Content) -> list[Content]:
        if content.type == "function_call":
            self._calls.append(content)
            return []
        if content.type != "text":
            return restored([content], self._guard)
        # The Responses API ends a text by sending all of it again.
        if content.merge_mode == "replace":
            return self._rest_of_text() + restored([content], self._guard)
        self._last_text = content
        return [copy_of(content, text=self._text.feed(content.text or ""))]

    def _held(self) -> list[Content]:
        calls, self._calls = self._calls, []
        whole = ChatResponse.from_updates([ChatResponseUpdate(role="assistant", contents=calls)])
        return self._rest_of_text() + restored(
            (call for reply in whole.messages for call in reply.contents), self._guard
        )

    def _rest_of_text(self) -> list[Content]:
        rest, self._text = self._text.close(), ReplyStream(self._guard)
        return [copy_of(self._last_text, text=rest, annotations=None)] if rest else []
