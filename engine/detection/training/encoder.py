"""The pretrained encoder, cut down to its first layers and the pieces that our languages use, and its export."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np
import torch
from ctranslate2.converters.transformers import BertLoader  # type: ignore[import-untyped]
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from tokenizers.models import Unigram
from transformers import BertModel

from engine.detection.pieces import SHAPES, words_in
from engine.values.normalise import normalise

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_SPECIAL_PIECES, _UNKNOWN = 4, 3
# Other alphabets keep their single letters, which is enough to see a capital.
_END_OF_ALPHABETS = "\u0530"


class Entry(NamedTuple):
    row: int
    score: float


def commonest_pieces(count: int, texts: Iterable[str]) -> list[str]:
    """Those that `texts` use most, and every single character."""
    order = list(_plain_pieces())
    whole = _tokenizer(order)
    uses = Counter(piece for text in texts for word in words_in(text, whole) for piece in word.pieces)
    needed = {number for number, piece in enumerate(order) if number < _SPECIAL_PIECES or len(piece.lstrip("▁")) < 2}
    return [order[number] for number in sorted(needed | {number for number, _ in uses.most_common(count)})]


def pretrained(layers: int, pieces: list[str]) -> tuple[Any, Tokenizer]:
    # Dropout takes a third of a step on a CPU, and the samples are varied afresh anyway.
    model = BertModel.from_pretrained(_downloaded(), hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    del model.encoder.layer[layers:]
    model.config.num_hidden_layers = layers
    inputs = model.embeddings
    # Frozen, so that a word which training never meets stays beside its translations.
    rows = [_plain_pieces()[piece].row for piece in pieces]
    inputs.word_embeddings = torch.nn.Embedding.from_pretrained(inputs.word_embeddings.weight[rows])
    shapes = inputs.token_type_embeddings.weight[[0] * SHAPES]
    inputs.token_type_embeddings = torch.nn.Embedding.from_pretrained(shapes, freeze=False)
    return model, _tokenizer(pieces)


def export(model: Any, head: Any, tokenizer: Tokenizer, output: Path) -> None:
    spec = BertLoader().get_model_spec(model)
    del spec.pooler_dense, spec.pooler_activation
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(tokenizer.get_vocab_size())])
    spec.config.layer_norm_epsilon = model.config.layer_norm_eps
    spec.validate()
    spec.optimize(quantization="int8")
    with TemporaryDirectory() as name:
        folder = Path(name)
        spec.save(name)
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        np.save(folder / "head.npy", np.vstack([head.weight.detach().numpy().T, head.bias.detach().numpy()]))
        with ZipFile(output, "w") as archive:
            for path in sorted(folder.iterdir()):
                # Without a time, the same weights give the same file.
                archive.writestr(ZipInfo(path.name), path.read_bytes())


@cache
def _downloaded() -> Path:
    files = ["config.json", "*.safetensors", "tokenizer.json"]
    return Path(snapshot_download(BASE, revision=REVISION, allow_patterns=files))


@cache
def _plain_pieces() -> dict[str, Entry]:
    """The detector reads text without accents, so "München" lends its row to "Munchen"."""
    entries: dict[str, Entry] = {}
    for row, (piece, score) in enumerate(json.loads((_downloaded() / "tokenizer.json").read_bytes())["model"]["vocab"]):
        plain = normalise(piece).text
        letters = plain.lstrip("▁")
        is_single = len(letters) == 1 and (letters < _END_OF_ALPHABETS or not letters.isalpha())
        if plain and (letters.isascii() or is_single):
            # The likelier spelling comes first.
            entries.setdefault(plain, Entry(row, round(score, 2)))
    return entries


def _tokenizer(pieces: list[str]) -> Tokenizer:
    return Tokenizer(Unigram([(piece, _plain_pieces()[piece].score) for piece in pieces], _UNKNOWN))
