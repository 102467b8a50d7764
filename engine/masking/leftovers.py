"""What looks like a stand-in in a restored reply, and so must not reach a customer unchecked."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from engine.detection.lexicon import is_ordinary_word
from engine.masking.everyday import is_everyday_word
from engine.masking.pairs import Kind
from engine.masking.rewriter import Rewriter
from engine.masking.spans import Cover, merged
from engine.masking.stand_ins.source import is_common
from engine.masking.tokens import key_of, tokenise, words_of
from engine.masking.written_dates import months_by_name
from engine.values.entities import ENTITY_TYPES, Entity
from engine.values.messages import Message

_TYPE = "|".join(name.replace("_", r"\\?_") for name in ENTITY_TYPES)
# One that the model made up or translated, one without its number, and one without its brackets.
_PLACEHOLDER = re.compile(
    rf"\\?\[(?:[^\W\d][\w\\]{{1,64}}_\d+|{_TYPE})(?:[,;:][^\[\]\n]{{0,80}})?\\?\](?!\()|\b(?:{_TYPE})\\?_\d+\b"
)
_CODE = re.compile(r"(?<![\w$€£.,])[^\W_]*\d[^\W_]*(?![\w%]|[.,]\d)")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_SHORTEST_PIECE = 4
_LIKENESS = 0.84


def find_leftovers(rewriter: Rewriter, reply: Message) -> list[tuple[int, int]]:
    restored = Cover((span.start, span.end) for span in reply.spans)
    found = (
        *(match.span() for match in _PLACEHOLDER.finditer(reply.text)),
        *_pieces(rewriter, reply.text),
        *_dates(rewriter, reply.text),
    )
    left = merged(Entity("", start, end, 1.0) for start, end in found if not restored.touches(start, end))
    return [(entity.start, entity.end) for entity in left]


def _pieces(rewriter: Rewriter, text: str) -> Iterator[tuple[int, int]]:
    """A made-up word that was misspelt or built into another, and a group or an end of a made-up number."""
    vault = rewriter.state.vault
    codes = list(_CODE.finditer(text))
    # The reply is sifted first: most have no odd word, and a long session has many stand-ins.
    odd = [
        token
        for token in (tokenise(text) if vault.aliases else ())
        if len(token.key) >= _SHORTEST_PIECE and token.key.isalpha()
        if not (
            is_ordinary_word(token.key) or vault.is_real(token.key) or is_everyday_word(text[token.start : token.end])
        )
    ]
    words, pieces = set[str](), set[str]()
    for alias in vault.aliases if codes or odd else ():
        if alias.kind != Kind.PLACEHOLDER and rewriter.could_have_sent(alias):
            real = words_of(alias.real)
            made_up = [word for word in words_of(alias.stand_in) if word not in real]
            words.update(word for word in made_up if word.isalpha() and len(word) >= _SHORTEST_PIECE)
            if codes and vault.is_whole(alias):
                pieces |= _pieces_of(alias.stand_in) - _pieces_of(alias.real)
    words = {word for word in words if not is_common(word)}
    yield from (match.span() for match in codes if key_of(match[0]) in pieces)
    for token in odd if words else ():
        key = token.key
        ends = {end for cut in range(_SHORTEST_PIECE + 1, len(key)) for end in (key[:cut], key[-cut:])}
        if key in words or ends & words or (not is_common(key) and get_close_matches(key, words, 1, _LIKENESS)):
            yield token.start, token.end


def _dates(rewriter: Rewriter, text: str) -> Iterator[tuple[int, int]]:
    """A made-up date with its month in a language that is not read, or cut down to 03/1987 or 220387."""
    vault = rewriter.state.vault
    born = (alias for alias in vault.aliases if alias.entity_type == "DATE_OF_BIRTH" and alias.kind != Kind.PLACEHOLDER)
    for alias in born:
        if (date := _ISO_DATE.fullmatch(alias.stand_in)) and rewriter.could_have_sent(alias):
            year, month, day = date[1], f"0?{int(date[2])}", f"0?{int(date[3])}"
            name = rf"\.? (?:[^\d\s]{{1,16}} ){{1,2}}(?:{month},? )?"
            shapes = [day + name + year, year + name + day, date[3] + date[2] + year[2:], date[2] + date[3] + year[2:]]
            shapes += [] if alias.real[:7] == alias.stand_in[:7] else [f"(?<![/.-]){month}[/.-]{year}"]
            for match in re.finditer(rf"(?<!\d)(?:{'|'.join(shapes)})(?!\d)", text):
                words = [word for word in words_of(match[0]) if word.isalpha()]
                # "17 days in 1987" is plain English, and "17 May 1987" another date.
                if not words or not all(is_ordinary_word(word) or word in months_by_name() for word in words):
                    yield match.span()


def _pieces_of(code: str) -> set[str]:
    groups = [key_of(match[0]) for match in _CODE.finditer(code)]
    whole = "".join(groups)
    ends = (end for cut in range(_SHORTEST_PIECE, len(whole)) for end in (whole[:cut], whole[-cut:]))
    return {piece for piece in (*groups, *ends) if len(piece) >= _SHORTEST_PIECE - (not piece.isdigit())}
