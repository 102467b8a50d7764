"""Reading the reply to a program's call: prose, JSON and tool calls. JSON is restored value by value."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from engine.conversation import Conversation
from engine.masking.pairs import Alias
from engine.masking.reply import ReplyReader
from engine.masking.rewriter import Rewriter
from engine.masking.spans import rewrite
from engine.masking.tokens import words_of
from engine.prompt import ProtectedPrompt
from engine.settings import is_program_word, numeric_fields
from engine.values.entities import NAMED_TYPES
from engine.values.escapes import unescaped
from engine.values.messages import NUMBER, Form, Leaf, Message, Part, PartKind, Role, Style, moved
from engine.values.parts import STRING, SYNTAX, decoded, with_syntax_joined

_OPENS_JSON = re.compile(r'\s*(?:```(?:json)?\s*)?(?:(?:\[\s*)*\{\s*["}]|(?:\[\s*)+")')
_MAY_OPEN_JSON = re.compile(r"\s*(?:`{1,3}(?:j|js|jso|json)?\s*)?(?:\[\s*)*(?:\{\s*)?")
# What may yet become a word of JSON's, a number, or a placeholder that the model did not quote.
_UNFINISHED = re.compile(r"[\[\w.+`-]{1,80}\Z")
_BARE_PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]*_\d+[^\]\n]{0,60}\]")
_SHARE_OF_A_WHOLE_SPELLING = 0.6


class _OwnValues(Rewriter):
    """Restores only what the call itself held, whatever else its session knows."""

    def __init__(self, conversation: Conversation, call: Sequence[Message]) -> None:
        super().__init__(conversation.policy, conversation.state)
        self._call = call

    def could_have_sent(self, alias: Alias) -> bool:
        if not super().could_have_sent(alias):
            return False
        value = self.state.registry.values.get(alias.value_id)
        if value and self._spellings.get(alias.value_id):
            if self._words.issuperset(words_of(value.value)):
                return True
            # A date or a number in another format is the same value. A first name is not a full name.
            longest = max(len("".join(words_of(piece))) for piece in self._spellings[alias.value_id])
            is_whole = longest >= _SHARE_OF_A_WHOLE_SPELLING * len("".join(words_of(value.value)))
            if is_whole and alias.entity_type not in {*NAMED_TYPES, "EMAIL_ADDRESS", "USERNAME"}:
                return True
        return self._words.issuperset(words_of(alias.real))

    @cached_property
    def _words(self) -> set[str]:
        return {word for message in self._call for word in words_of(message.text)}

    @cached_property
    def _spellings(self) -> dict[int, set[str]]:
        spellings: dict[int, set[str]] = {}
        for piece, span in (each for message in self._call for each in message.pieces()):
            if span and span.value_id is not None:
                spellings.setdefault(span.value_id, set()).add(piece)
        return spellings


class CallReader:
    """`call` is the screened request in real values, and `prompt` what was sent of it.

    With `whole_session`, stand-ins of the session's other calls are restored too.
    """

    def __init__(
        self,
        conversation: Conversation,
        call: Sequence[Message],
        prompt: ProtectedPrompt,
        *,
        whole_session: bool = False,
    ) -> None:
        self._conversation, self._call = conversation, call
        policy, state = conversation.policy, conversation.state
        restorer = Rewriter(policy, state) if whole_session else _OwnValues(conversation, call)
        self._values = _Values(restorer, prompt)
        self._text = _Text(self._values)
        self._calls: list[Part] = []

    def feed(self, chunk: str) -> str:
        """Take the next chunk of the reply's text, and return what is now safe to pass on."""
        return self._text.feed(chunk)

    def close(self) -> str:
        return self._text.close()

    def add_call(self, call_id: str, name: str, arguments: str) -> None:
        """A whole tool call, as the model wrote it."""
        text = _Text(self._values)
        text.feed(arguments or "{}")
        text.close()
        self._calls.append(Part(PartKind.TOOL_CALL, (self._real_name(name), *text.leaves()), call_id))

    @property
    def message(self) -> Message:
        """The reply so far, restored."""
        text = Part(PartKind.TEXT, self._text.leaves())
        return Message.of(Role.ASSISTANT, [text, *self._calls] if text.content or not self._calls else self._calls)

    def findings(self) -> dict[str, int]:
        """As a ReplyReader's."""
        return dict(self._values.findings)

    def _real_name(self, name: str) -> Leaf:
        for_model = self._conversation.for_model
        parts = (part for message in self._call for part in message.parts)
        names = (leaf for part in parts for leaf in part.leaves if leaf.style is Style.NAME)
        real = next((leaf for leaf in names if leaf.changed(Role.SYSTEM, for_model).text == name), None)
        return real or self._values.restore(Leaf(name, style=Style.NAME), None)


class _Values:
    def __init__(self, rewriter: Rewriter, prompt: ProtectedPrompt) -> None:
        self.rewriter = rewriter
        self.findings = Counter[str]()
        self._sent = [*prompt.messages, *filter(None, [prompt.settings_message])]
        self._prompt = prompt

    def restore(self, leaf: Leaf, key: str | None) -> Leaf:
        """It is read with its key, which tells an order's number from an account's."""
        reader, (before, after) = ReplyReader(self.rewriter), (f'"{key}": "', '"') if key else ("", "")
        shown = reader.feed(before + leaf.text + after) + reader.close()
        if shown == leaf.text and is_program_word(shown, is_structure=True):
            return leaf
        read = reader.message
        if not (read.text.startswith(before) and read.text.endswith(after)) or any(
            span.start < len(before) or span.end > len(read.text) - len(after) for span in read.spans
        ):
            return self.restore(leaf, None)
        read = Message(read.role, read.text[len(before) :].removesuffix(after), moved(read.spans, -len(before)))
        if any(span.form is Form.REDACTED for span in read.spans) and self._was_sent_in_clear(leaf.text):
            return leaf
        self.findings.update(reader.findings())
        # A value that was typed with JSON's escapes must not get them twice.
        read = rewrite(read, lambda piece, span: (unescaped(piece) if "\\u" in piece else piece, span))
        # A placeholder can be written only as a string, also where a number is wanted.
        is_number = read.text != leaf.text and key in self._numeric_fields
        return Leaf(read.text, read.spans, Style.NUMBER if is_number else leaf.style)

    @cached_property
    def _numeric_fields(self) -> set[str]:
        return numeric_fields(self._prompt.settings)

    def _was_sent_in_clear(self, text: str) -> bool:
        """Screening saw it in its own context. A key such as "token" must not keep it from the caller's tool."""
        alone = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
        return any(alone.search(piece) for each in self._sent for piece, span in each.pieces() if span is None)


class _Text:
    """Read as JSON for as long as it looks like JSON, and from there on as prose."""

    def __init__(self, values: _Values) -> None:
        self._values = values
        self._waiting = ""
        self._is_json = False
        self._leaves: list[Leaf] = []
        self._key: str | None = None
        # For each open bracket: the key of an array, and None for an object.
        self._open: list[str | None] = []
        self._prose: ReplyReader | None = None

    def feed(self, chunk: str, *, is_last: bool = False) -> str:
        if self._prose:
            return self._prose.feed(chunk)
        self._waiting += chunk
        self._is_json = self._is_json or bool(_OPENS_JSON.match(self._waiting))
        if not self._is_json and not is_last and _MAY_OPEN_JSON.fullmatch(self._waiting):
            return ""
        known = len(self._leaves)
        goes_on = self._is_json and self._take_tokens(is_last)
        shown = "".join(leaf.written for leaf in self._leaves[known:])
        if self._waiting and (is_last or not goes_on):
            self._prose = ReplyReader(self._values.rewriter)
            shown += self._prose.feed(self._waiting)
        return shown

    def close(self) -> str:
        shown = self.feed("", is_last=True)
        if self._prose:
            shown += self._prose.close()
            self._values.findings.update(self._prose.findings())
        return shown

    def leaves(self) -> tuple[Leaf, ...]:
        rest = self._prose.message if self._prose else None
        return (*with_syntax_joined(self._leaves), *([Leaf(rest.text, rest.spans)] if rest else ())) or (Leaf(""),)

    def _take_tokens(self, is_last: bool) -> bool:
        """Whether what is left may still be JSON."""
        text, position = self._waiting, 0
        unfinished = None if is_last else _UNFINISHED.search(text, max(len(text) - 80, 0))
        settled = unfinished.start() if unfinished else len(text)
        try:
            while position < settled:
                if text[position] == '"':
                    if not (token := STRING.match(text, position)):
                        return True
                    leaf = Leaf(decoded(token[0]), style=Style.STRING)
                elif token := _BARE_PLACEHOLDER.match(text, position) or NUMBER.match(text, position):
                    leaf = Leaf(token[0], style=Style.NUMBER)
                elif token := SYNTAX.match(text, position, _next_bracket(text, position, settled)):
                    leaf = Leaf(token[0], style=Style.SYNTAX)
                else:
                    return False
                self._add(leaf)
                position = token.end()
        except json.JSONDecodeError:
            return False
        finally:
            self._waiting = text[position:]
        return True

    def _add(self, leaf: Leaf) -> None:
        if leaf.style is not Style.SYNTAX:
            self._leaves.append(self._values.restore(leaf, self._key))
            return
        if ":" in leaf.text:
            self._key = next((each.text for each in reversed(self._leaves) if each.style is not Style.SYNTAX), None)
        for mark in leaf.text:
            if mark in "[{":
                self._open.append(self._key if mark == "[" else None)
            elif mark in "]}":
                del self._open[-1:]
            if mark in ",{" and self._open:
                self._key = self._open[-1]
        self._leaves.append(leaf)


def _next_bracket(text: str, position: int, end: int) -> int:
    """A bracket may open a placeholder, so a run of punctuation ends before one."""
    found = text.find("[", position + 1, end)
    return end if found < 0 else found
