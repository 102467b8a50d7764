"""Train the tagger on labelled conversations and on generated support text."""

import argparse
import gc
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from spacy.tokens import Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Adam, NumpyOps, fix_random_seed, set_current_ops

from engine.detection.labelled import UNKNOWN
from engine.detection.tagger import LABELS, WEIGHTS, blank_tagger, make_doc, tokenise
from engine.detection.training.corpus import PLAIN, Sample, read_corpus, vary
from engine.detection.training.generator import Generator
from engine.detection.training.values import Values

_LEARN_RATE = 0.002
_BATCH_TEXTS = 40
# No corpus gives an epoch more than this, so the wordiest does not crowd out the rest.
_CORPUS_CHARACTERS = 340_000


def train(corpora: Sequence[list[Sample]], output: Path, epochs: int, generated: int, seed: int) -> None:
    fix_random_seed(seed)
    set_current_ops(NumpyOps(use_blis=False))  # NumPy's own BLAS is the faster on large batches
    random = Random(seed)
    values = Values(random)
    generator = Generator(values, random)
    tagger = blank_tagger()
    for label in LABELS:
        tagger.add_label(label)
    tagger.initialize(lambda: [_example(tagger.vocab, generator.sample()) for _ in range(50)])
    optimizer = Adam(_LEARN_RATE, L2=0.01, grad_clip=1.0)
    for epoch in range(epochs):
        samples = [sample for corpus in corpora for sample in _draw(corpus, random)]
        samples += [generator.sample() for _ in range(generated)]
        random.shuffle(samples)
        examples = [_example(tagger.vocab, vary(sample, values, random)) for sample in samples]
        examples = list(filter(len, examples))
        batches = [examples[first : first + _BATCH_TEXTS] for first in range(0, len(examples), _BATCH_TEXTS)]
        losses: dict[str, float] = {}
        for step, batch in enumerate(batches):
            optimizer.learn_rate = _LEARN_RATE * (1 - (epoch + step / len(batches)) / epochs)
            tagger.update(batch, drop=0.1, sgd=optimizer, losses=losses)
        output.write_bytes(tagger.to_bytes(exclude=["vocab"]))
        print(f"Epoch {epoch + 1} of {epochs}: {len(batches)} batches, loss {losses['ner']:.0f}", flush=True)


def _draw(corpus: list[Sample], random: Random) -> Iterator[Sample]:
    room = _CORPUS_CHARACTERS
    for sample in random.sample(corpus, len(corpus)):
        yield sample
        room -= sum(len(piece.text) for piece in sample)
        if room < 0:
            return


def _example(vocab: Vocab, sample: Sample) -> Example:
    tokens: list[re.Match[str]] = []
    labelled: list[tuple[int, int, str]] = []
    for piece in sample:
        start = len(tokens)
        tokens += tokenise(piece.text)
        if piece.label != PLAIN and len(tokens) > start:
            labelled.append((start, len(tokens), piece.label))
    answer = make_doc(vocab, tokens)
    spans = [Span(answer, *span) for span in labelled]
    unknown = [span for span in spans if span.label_ == UNKNOWN]
    answer.set_ents([span for span in spans if span.label_ != UNKNOWN], missing=unknown, default="outside")
    return Example(make_doc(vocab, tokens), answer)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m engine.detection.training", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="labelled conversations, as JSON Lines")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="written after each epoch; default: shipped model")
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--generated", type=int, default=12000, help="generated messages in each epoch")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    gc.set_threshold(200_000)  # frequent collections would walk the word lists and examples again and again
    try:
        corpora = [read_corpus(path) for path in arguments.files]
        train(corpora, arguments.output, arguments.epochs, arguments.generated, arguments.seed)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
