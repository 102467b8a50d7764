"""Typed text, made fit to screen and to list."""

from engine import Message

TITLE_LENGTH = 60


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which no tokenizer or provider takes."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def title_from(message: Message) -> Message:
    """The start of a message. It never ends inside a value, because half a value would not be recognised as one."""
    end = len(message.text)
    if end > TITLE_LENGTH:
        space = message.text.rfind(" ", TITLE_LENGTH // 2, TITLE_LENGTH + 1)
        end = space if space > 0 else TITLE_LENGTH
        end = next((span.start or span.end for span in message.spans if span.start < end < span.end), end)
    text = "".join(" " if character.isspace() else character for character in message.text[:end]).rstrip()
    spans = tuple(span for span in message.spans if span.end <= len(text))
    return Message(message.role, text + ("…" if end < len(message.text) else ""), spans)
