"""Our small spaCy entity recognizer: its tokens, its features and its shape. Training shares all three."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

from spacy.attrs import IS_SPACE, LOWER, NORM, PREFIX, SHAPE, SUFFIX  # type: ignore[import-not-found]
from spacy.lang.lex_attrs import word_shape
from spacy.language import Language
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from engine.detection import lexicon
from engine.detection.medical import is_medical_word

WEIGHTS = Path(__file__).with_name("tagger.bin")
# IDENTIFIER is a number that may be an account's, a card's or an SSN. It is a hint to the rules, not a type.
LABELS = ("PERSON", "LOCATION", "ORGANIZATION", "MEDICAL", "AGE", "ETHNICITY", "PHONE_NUMBER", "IDENTIFIER")

# Splitting at every change of character class opens up JSON, CSV, URLs and logs as well as prose.
_TOKEN = re.compile(r"[^\W\d_]{1,40}|\d{1,40}|\n|\t|\S")
_VISIBLE = {"\n": "¶", "\t": "→"}
_MODEL = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 64,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 96,
            "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE", "LOWER"],
            "rows": [7000, 700, 2500, 300, 1000],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 96,
            "depth": 4,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    },
}


def tokenise(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))


def words_of(tokens: Sequence[re.Match[str]]) -> list[str]:
    return [_VISIBLE.get(token[0], token[0]) for token in tokens]


def make_doc(vocab: Vocab, tokens: Sequence[re.Match[str]]) -> Doc:
    return Doc(vocab, words=words_of(tokens))


def features_of(word: str) -> tuple[str, ...]:
    return tuple(feature(word) for feature in _FEATURES.values())


def blank_tagger() -> EntityRecognizer:
    language = Language(Vocab(lex_attr_getters={**_FEATURES, IS_SPACE: str.isspace}))
    return cast(EntityRecognizer, language.create_pipe("ner", config={"model": _MODEL}))


def load_tagger() -> EntityRecognizer:
    return blank_tagger().from_bytes(WEIGHTS.read_bytes(), exclude=["vocab"])


def _familiar_form(word: str) -> str:
    """Numbers and rare words share one form each, so the model learns their settings and not the values."""
    word = word.lower()
    if word.isdigit():
        return word if len(word) == 1 else "00"
    return word if len(word) <= 3 or lexicon.zipf(word) >= 3 else "<rare>"


def _word_class(word: str) -> str:
    word = word.lower()
    if not word.isalpha():
        return f"digits {min(len(word), 17)}" if word.isdigit() else "mark"
    population = lexicon.towns().get(word, 0)
    marks = {
        "o": lexicon.is_ordinary_word(word),
        "f": word in lexicon.first_names(),
        "s": word in lexicon.surnames(),
        "t": population > 0,
        "T": population > 200_000 or word in lexicon.regions(),
        "m": is_medical_word(word),
        "d": lexicon.is_demonym(word),
    }
    return f"{int(lexicon.zipf(word))}{''.join(mark for mark, holds in marks.items() if holds)}"


# In the order of the model's "attrs".
_FEATURES: dict[Any, Callable[[str], str]] = {
    NORM: _familiar_form,
    PREFIX: lambda word: word[:2].lower(),
    SUFFIX: lambda word: word[-3:].lower(),
    SHAPE: word_shape,
    LOWER: _word_class,  # spaCy has no spare attribute for a feature of our own
}
