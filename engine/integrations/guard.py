"""One conversation in a framework: its requests as the engine's messages, and back."""

from collections.abc import Callable
from functools import partial
from threading import RLock
from typing import TypeVar

from engine.integrations.change import Change
from engine.masker import CAMPMasker, since_last_reply
from engine.values.messages import Message, Part, Role
from engine.values.parts import text_part

Request = TypeVar("Request")
Changes = Callable[[Role], Change]


class Guard:
    """Calls may come from several threads, as they do from a chain's parallel branches."""

    def __init__(self, masker: CAMPMasker) -> None:
        self.masker = masker
        self.restoring = Change(self._restore)
        self._lock = RLock()

    def mask(self, rebuild: Callable[[Changes], Request]) -> Request:
        """`rebuild` copies a request, putting each text through the Change for its writer's role.

        It runs twice, since the last text may start the protection of the first.
        """
        with self._lock:
            prompt = self.masker.protect_history(_messages(rebuild))
            parts = (message.as_parts[0] for message in prompt.messages)
            return rebuild(lambda _: Change(lambda _: next(parts), self._is_clean))

    def refusal(self, rebuild: Callable[[Changes], object]) -> str | None:
        """What to answer, if the user has written a blocked value since the model last spoke."""
        with self._lock:
            return self.masker.refusal(since_last_reply(self.masker.screen_history(_messages(rebuild))))

    def keep_reply(self, reply: Message) -> None:
        with self._lock:
            self.masker.keep_reply(reply)

    def _restore(self, part: Part) -> Part:
        with self._lock:
            return self.masker.restore_part(part)

    def _is_clean(self, text: str) -> bool:
        message = Message.of(Role.ASSISTANT, [text_part(text)])
        return self.masker.conversation.for_model(message).text == message.text


class ReplyStream:
    """The text of one reply, restored as it arrives."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._reader = guard.masker.reader()

    def feed(self, chunk: str) -> str:
        return self._reader.feed(chunk)

    def close(self) -> str:
        rest = self._reader.close()
        if (reply := self._reader.message).text:
            self._guard.keep_reply(reply)
        return rest


def _messages(rebuild: Callable[[Changes], object]) -> list[Message]:
    messages = []

    def collect(role: Role, part: Part) -> Part:
        messages.append(Message.of(role, [part]))
        return part

    rebuild(lambda role: Change(partial(collect, role), lambda _: True))
    return messages
