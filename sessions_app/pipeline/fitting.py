"""How much of a message the model has room for. The preview asks too, so that it shows what would leave."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from engine import Conversation, Memo, Message, ProtectedPrompt
from sessions_app.files.attachments import shortened
from sessions_app.knowledge.retrieval import followed_by
from sessions_app.providers import Provider
from sessions_app.providers.budget import ContextFull

ROOM_FOR_FILES = 0.7
SHORTEST_USEFUL = 100


class Fitted(NamedTuple):
    prompt: ProtectedPrompt
    has_passages: bool
    # None if the whole message fits.
    characters_used: int | None


def fitted(
    conversation: Conversation,
    provider: Provider,
    history: Sequence[Message],
    message: Message,
    passages: Message | None,
    *,
    has_files: bool,
    memo: Memo[tuple[Message, str | None]] | None = None,
) -> Fitted:
    """If the message does not fit the model, it goes without its passages, and then without the end of its files."""

    def ending_in(last: Message) -> ProtectedPrompt:
        return conversation.protect([*history, last], provider.fit, memo=memo)

    if passages:
        with suppress(ContextFull):
            return Fitted(ending_in(followed_by(message, passages)), True, None)
    length = None
    while True:
        try:
            return Fitted(ending_in(shortened(message, length)), False, length)
        except ContextFull as full:
            # Short of the limit, so that a question about the file still fits after it.
            length = int((length or len(message.text)) * full.share_that_fits * ROOM_FOR_FILES)
            if not has_files or length < SHORTEST_USEFUL:
                raise
