"""Bytes as text, with a word on whether the encoding is certain."""

import codecs
import re
from contextlib import suppress
from operator import itemgetter
from typing import NamedTuple

import chardet
import webencodings

from sessions_app.core.errors import Refused
from sessions_app.files.pieces import Unread

UNCLEAR = Unread("some letters", "The encoding is unclear, so they may be wrong. Save the file as UTF-8.")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_USUAL = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "cp932", "utf-16-le", "utf-16-be")
_OLD_WESTERN = ("mac-roman", "cp850")  # their letters are Windows-1252's dashes and quotes
_OTHER_SCRIPTS = (
    *("cp1251", "koi8-r", "koi8-u", "cp866", "iso8859-5", "mac-cyrillic", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "euc-jp", "cp949"),
)
_WORD_IN_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
# What another encoding's letters look like in Windows-1252: a rare character, or a sign or capital inside a word.
_ODD = re.compile(
    r"[^\x00-\x7fÀ-ÿœ€£¥‘’“”–—…•«»°§©®™ºª¿¡·´¹²³¼½¾±¢µ\xa0\xad]|[ðþýÐÞÝ]|[À-ÿ]{3}"
    r"|[a-z][À-Þ]|[A-Za-z][^\x00-\x7fÀ-ÿœ’´–—…\xa0\xad][a-z]"
)
# Windows-1252 is by far the commonest, so it gets a head start in confidence.
_WESTERN_LEAD = 0.01
# A different reading that fits this nearly as well as the best leaves the encoding unclear.
_RIVAL = 0.85
# Two encodings of one alphabet share most letters, so they always fit nearly as well as each other.
_RIVAL_OF_OTHERS = 0.97


class Decoded(NamedTuple):
    text: str
    doubts: tuple[Unread, ...] = ()


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """A label counts only after UTF-8, since text in another encoding is hardly ever valid UTF-8 by chance."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return Decoded(data.decode(encoding, "replace"))
    data = data.removeprefix(codecs.BOM_UTF8)
    if not (data.isascii() and declared) and _is_mostly_utf8(data):
        return Decoded(_with_stray_bytes(data))
    if declared and declared.lower() not in ("us-ascii", "ascii"):
        with suppress(LookupError, ValueError):
            # As browsers do, which take Latin-1 to mean Windows-1252.
            known = webencodings.lookup(declared)
            return Decoded(data.decode(known.codec_info.name if known and known.name != "replacement" else declared))
    return Decoded(_with_stray_bytes(data)) if _is_mostly_utf8(data) else _guess(data)


def _is_mostly_utf8(data: bytes) -> bool:
    valid = data.decode(errors="ignore")
    stray, beyond_ascii = len(data) - len(valid.encode()), len(valid) - len(valid.encode("ascii", "ignore"))
    return stray <= beyond_ascii and data.count(0) <= 1 + len(data) // 100


def _with_stray_bytes(data: bytes) -> str:
    """A stray byte is usually a Windows program's."""
    strays = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
    return data.decode(errors="surrogateescape").translate(strays)


def _guess(data: bytes) -> Decoded:
    """Given every encoding, chardet takes a Western text's dashes and pound signs for letters of a rare one."""
    western = data.decode("cp1252", "replace")
    is_odd = bool(_ODD.search(western)) or "\0" in western
    candidates = [*_USUAL, *(_OLD_WESTERN if is_odd else ())]
    candidates += _OTHER_SCRIPTS if is_odd and _WORD_IN_OTHER_SCRIPT.search(data) else ()
    fits = chardet.detect_all(data, ignore_threshold=True, include_encodings=candidates, max_bytes=len(data))
    readings = [
        (fit["confidence"] + _WESTERN_LEAD * (name == "Windows-1252" and not is_odd), data.decode(name, "replace"))
        for fit in fits
        # Each reading is a copy of the whole file.
        if (name := fit["encoding"]) and fit["confidence"] + _WESTERN_LEAD >= _RIVAL * fits[0]["confidence"]
    ]
    best, text = max(readings, key=itemgetter(0), default=(0, "\0"))
    if "\0" in text:
        raise Refused("This file is damaged, not plain text, or in an unknown encoding. Save it as UTF-8 and retry.")
    likely = {
        reading
        for confidence, reading in readings
        if confidence >= best * (_RIVAL if western in (text, reading) else _RIVAL_OF_OTHERS)
    }
    return Decoded(western if western in likely else text, (UNCLEAR,) * (len(likely) > 1))
