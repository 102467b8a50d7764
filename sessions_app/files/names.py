import re

LONGEST_NAME = 255
_BETWEEN_WORDS = re.compile(r"_|(?<=[^\W\d])[-+](?=\w)|(?<=\d)[-+](?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z][a-z])")


def in_words(name: str) -> str:
    """Detection reads "Ana Ruiz claim (pdf)" better than "Ana_Ruiz-claim.pdf"."""
    stem, _, extension = " ".join(name[-LONGEST_NAME:].split()).rpartition(".")
    return f"{stem_in_words(stem)} ({extension})" if stem else extension


def stem_in_words(stem: str) -> str:
    return stem if "@" in stem else _BETWEEN_WORDS.sub(" ", re.sub(r"(?<=[^\W\d])\.(?=\w)", " ", stem))
