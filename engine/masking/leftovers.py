"""What looks like a stand-in in a restored reply, and so must not reach a customer unchecked."""

import re

from engine.masking.rewriter import Rewriter
from engine.masking.spans import gaps
from engine.values.messages import Message

_PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]*_\d+(?:,[^\[\]\n]{0,80})?\]")


def find_leftovers(rewriter: Rewriter, reply: Message) -> list[tuple[int, int]]:
    return [
        match.span()
        for start, end in gaps(0, len(reply.text), reply.spans)
        for match in _PLACEHOLDER.finditer(reply.text, start, end)
    ]
