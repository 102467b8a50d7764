"""One conversation in a framework, which keeps the history itself, in real values, and resends it with each call."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from hashlib import blake2b
from threading import RLock
from typing import NamedTuple, TypeVar

from engine.conversation import Conversation
from engine.integrations.change import Change
from engine.integrations.errors import CallStopped
from engine.masker import CAMPMasker, TurnResult
from engine.values.messages import Form, Message, Role

Request = TypeVar("Request")

_LONGEST_FIELD = 100
_PROSE_FIELDS = {"", "content", "input", "message", "messages", "prompt", "query", "question", "text"}
# A line break before a small letter, and letters beyond ASCII. Alone, the engine cannot tell them from a path.
_JSON_ESCAPE = re.compile(r"\\\\|(\\[nrt](?=[a-z]))|(\\u(?!00[0-9]|[dD][89a-fA-F])[0-9a-fA-F]{4})")


class Source(Enum):
    USER = auto()
    MODEL = auto()
    OTHER = auto()  # instructions and tools' results


Changes = Callable[[Source], Change]


class _Piece(NamedTuple):
    source: Source
    text: str
    label: str


class Guard:
    """Calls may come from several threads, as they do from a chain's parallel branches."""

    def __init__(self, masker: CAMPMasker) -> None:
        self.masker = masker
        self.last_result: TurnResult | None = None
        self.restoring = Change(self._restore_field)
        self._conversation = masker.conversation
        self._lock = RLock()
        # By a keyed hash, since the text itself may hold a blocked value.
        self._screened: dict[bytes, Message] = {}
        self._unanswered: _Piece | None = None
        self._turn = -1

    def mask(self, rebuild: Callable[[Changes], Request]) -> Request:
        """`rebuild` copies a request, putting each text through the Change for its source.

        It runs twice, since the last text may start the protection of the first.
        """
        with self._lock:
            pieces = _pieces(rebuild)
            messages = self._screen_all(pieces)
            if self._conversation.policy.refuse_blocked and (refusal := self._refusal(pieces, messages)):
                raise CallStopped(refusal)
            # Nothing in such text was redacted, so it must not slip out later as history.
            given = (each for piece, each in zip(pieces, messages, strict=True) if piece.source is not Source.MODEL)
            if refusal := self.masker.language_refusal(given):
                raise CallStopped(refusal)
            rendered = self._conversation.protect(messages).messages[1:]
            texts = map(_as_sent, pieces, rendered)
            return rebuild(lambda _: Change(lambda _text, _label: next(texts), self._is_clean))

    def refusal(self, rebuild: Callable[[Changes], object]) -> str | None:
        """What to answer, if the user has written a blocked value since the model last spoke."""
        with self._lock:
            pieces = _pieces(rebuild)
            return self._refusal(pieces, self._screen_all(pieces))

    def restore(self, text: str) -> str:
        """The text of a whole reply."""
        with self._lock:
            reply = self._conversation.restore(text)
            # A real value may hold a quote or a line break.
            if reply.text != text and _is_json(text) and not _is_json(reply.text):
                reply = self._conversation.find_values(Message(Role.ASSISTANT, self.restoring.json(text)))
            self.note_reply(reply.text, reply)
            return reply.text

    def note_reply(self, shown: str, reply: Message) -> None:
        """When this text comes back as history it is masked, but not scored: the model wrote it."""
        with self._lock:
            self._screened[self._key(_Piece(Source.MODEL, shown, ""))] = reply
            self.masker.note_reply(reply)
            self._unanswered = None

    def _restore_field(self, text: str, _label: str) -> str:
        with self._lock:
            restored = self._conversation.restore(text)
            self._screened[self._key(_Piece(Source.MODEL, restored.text, ""))] = restored
            return restored.text

    def _is_clean(self, text: str) -> bool:
        text = _spelled_out(text)
        return self._conversation.for_model(Message(Role.ASSISTANT, text)).text == text

    def _refusal(self, pieces: Sequence[_Piece], messages: Sequence[Message]) -> str | None:
        return self.masker.refusal(messages[position] for position in _since_last_reply(pieces))

    def _screen_all(self, pieces: Sequence[_Piece]) -> list[Message]:
        newest = max(_since_last_reply(pieces), default=None)
        # After a restart, a refusal has read the user's turn without the question before it.
        if any(piece.source is Source.MODEL and self._key(piece) not in self._screened for piece in pieces[:newest]):
            self._unanswered = None
        # The user's turn goes last, so that last_result takes in the rest.
        for position, piece in sorted(enumerate(pieces), key=lambda item: item[1].source is not Source.OTHER):
            key = self._key(piece)
            known = self._screened.get(key)
            # The same words may answer another question this time.
            if known is None or (position == newest and piece != self._unanswered):
                message = self._screen(piece)
                if known is None or all(span.form is not Form.REDACTED for span in known.spans):
                    self._screened[key] = message
        if newest is not None:
            self._unanswered = pieces[newest]
        return [self._screened[self._key(piece)] for piece in pieces]

    def _screen(self, piece: _Piece) -> Message:
        text = _spelled_out(piece.text)
        # Nine digits mean little until they are read as "ssn: 512347891".
        if (label := _telling_label(piece)) and not self._reads_as_value(label, text):
            message = self.masker.screen(label + text, max(self._turn, 0)).message
            if message.text.startswith(label) and all(span.start >= len(label) for span in message.spans):
                return _without_start(message, len(label))
        if piece.source is Source.USER:
            self._turn += 1
            self.last_result = self.masker.process_turn(text, self._turn)
            return self.last_result.message
        message = self.masker.screen(text, max(self._turn, 0)).message
        if piece.source is Source.MODEL:
            self.masker.note_reply(message)
        return message

    def _reads_as_value(self, label: str, text: str) -> bool:
        """The detector takes "tone: formal" for a speaker and a line. Tried on a copy, so that it learns nothing."""
        trial = Conversation(self._conversation.policy, replace(self._conversation.state))
        spans = trial.screen_aside(label + text).spans
        return bool(spans) and all(span.end <= len(label) for span in spans)

    def _key(self, piece: _Piece) -> bytes:
        place = None if piece.source is Source.MODEL else [piece.source.name, _telling_label(piece)]
        return blake2b(json.dumps([place, piece.text]).encode(), key=self._conversation.state.secret.encode()).digest()


class ReplyStream:
    """The text of one reply, restored as it arrives."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._reader = guard.masker.conversation.reply_reader()
        self._shown: list[str] = []

    def feed(self, chunk: str) -> str:
        self._shown.append(self._reader.feed(chunk))
        return self._shown[-1]

    def close(self) -> str:
        self._shown.append(self._reader.close())
        if shown := "".join(self._shown):
            self._guard.note_reply(shown, self._reader.message)
        return self._shown[-1]


def _pieces(rebuild: Callable[[Changes], object]) -> list[_Piece]:
    pieces = []

    def collect(source: Source, text: str, label: str) -> str:
        pieces.append(_Piece(source, text, label))
        return text

    rebuild(lambda source: Change(partial(collect, source), lambda _: True))
    return pieces


def _since_last_reply(pieces: Sequence[_Piece]) -> list[int]:
    reply = max((position for position, piece in enumerate(pieces) if piece.source is Source.MODEL), default=-1)
    return [position for position in range(reply + 1, len(pieces)) if pieces[position].source is Source.USER]


def _telling_label(piece: _Piece) -> str:
    is_field = piece.label not in _PROSE_FIELDS and len(piece.text) <= _LONGEST_FIELD
    return f"{piece.label}: " if is_field else ""


def _without_start(message: Message, length: int) -> Message:
    spans = (replace(span, start=span.start - length, end=span.end - length) for span in message.spans)
    return Message(message.role, message.text[length:], tuple(spans))


def _as_sent(piece: _Piece, rendered: Message) -> str:
    return piece.text if rendered.text == _spelled_out(piece.text) else rendered.text


def _spelled_out(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[2][2:], 16)) if escape[2] else escape[0] + (" " if escape[1] else "")

    return _JSON_ESCAPE.sub(plain, text) if text.lstrip().startswith(("{", "[", '"')) else text


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
