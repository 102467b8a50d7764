"""The training loop. It keeps a checkpoint after each round, and goes on from one that it finds."""

import argparse
import gc
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from wordfreq import top_n_list

from engine.detection.language import LANGUAGES
from engine.detection.tagger import LABELS, OUTSIDE, TAGS, tag_of
from engine.detection.training.corpus import Sample
from engine.detection.training.encoder import commonest_pieces, export, pretrained
from engine.detection.training.samples import NO_TAG, Mix, Row
from engine.values.normalise import normalise

_LAYERS, _PIECES = 6, 64_000
_ROUNDS_AN_EPOCH = 6
_LEARN_RATE, _HEAD_RATE, _WARM_UP = 2e-4, 2e-3, 0.04
# How far a corpus is believed that a word has no label of a kind that it never gives.
_TRUST_IN_SILENCE = 0.3


def train(corpora: Sequence[list[Sample]], options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    mix = Mix(corpora, options.seed, options.generated)
    saved = torch.load(options.checkpoint) if options.checkpoint.exists() else None
    pieces = saved["pieces"] if saved else commonest_pieces(_PIECES, _texts_for_vocabulary(mix))
    model, tokenizer = pretrained(_LAYERS, pieces)
    head = torch.nn.Linear(model.config.hidden_size, TAGS)
    parts = torch.nn.ModuleList([model, head])
    learnt = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([{"params": learnt}, {"params": head.parameters()}], fused=True)
    done, rounds = 0, options.epochs * _ROUNDS_AN_EPOCH
    if saved:
        parts.load_state_dict(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["rounds"]
    gc.freeze()
    for number in range(done, rounds):
        batches, total = mix.batches(number, tokenizer), 0.0
        for step, batch in enumerate(batches):
            progress = (number + (step + 1) / len(batches)) / rounds
            for group, rate in zip(optimizer.param_groups, (_LEARN_RATE, _HEAD_RATE), strict=True):
                group["lr"] = rate * min(progress / _WARM_UP, 1 - progress)
            loss = _loss(model, head, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parts.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
        unfinished = options.checkpoint.with_suffix(".part")
        state = {"weights": parts.state_dict(), "optimizer": optimizer.state_dict()}
        torch.save(state | {"pieces": pieces, "rounds": number + 1}, unfinished)
        unfinished.replace(options.checkpoint)
        print(f"Round {number + 1} of {rounds}: loss {total / len(batches):.4f}", flush=True)
    export(model, head, tokenizer, options.output)


def _texts_for_vocabulary(mix: Mix) -> Iterator[str]:
    for sample, _ in mix.samples(-1, 3_000_000):
        yield "".join(piece.text for piece in sample)
    for language in LANGUAGES:
        words = normalise(" ".join(top_n_list(language, 40_000))).text
        yield from (words, words.title())


def _loss(model: Any, head: Any, batch: Sequence[Row]) -> Any:
    def padded(lists: Iterator[list[int]], filler: int) -> Any:
        return pad_sequence([torch.tensor(each) for each in lists], batch_first=True, padding_value=filler)

    pieces, tags = padded((row.pieces for row in batch), 1), padded((row.tags for row in batch), NO_TAG)
    with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        states = model(pieces, pieces != 1, padded((row.shapes for row in batch), 0)).last_hidden_state
    chances = head(states.float()).log_softmax(-1)
    strict = chances.gather(-1, tags.clamp(min=0)[..., None])[..., 0]
    allowed = torch.zeros(len(batch), 1, TAGS, dtype=torch.bool)
    for number, row in enumerate(batch):
        open_tags = [
            tag_of(label, goes_on=each) for label in LABELS if label in row.unlabelled for each in (False, True)
        ]
        allowed[number, 0, [OUTSIDE, *open_tags]] = True
    lenient = chances.masked_fill(~allowed, -1e4).logsumexp(-1)
    fit = torch.where(tags == OUTSIDE, torch.lerp(lenient, strict, _TRUST_IN_SILENCE), strict)
    return -fit[tags != NO_TAG].mean()
