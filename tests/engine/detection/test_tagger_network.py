from random import Random

from engine.detection.network import Network
from engine.detection.tagger import LABELS, load_tagger, make_doc, tokenise, words_of
from engine.detection.training.generator import Generator
from engine.detection.training.values import Values


def test_the_fast_forward_pass_gives_spacys_answers():
    random, tagger = Random(1), load_tagger()
    generator, network = Generator(Values(random), random), Network(tagger)
    labels = set()
    for _ in range(400):
        tokens = tokenise("".join(piece.text for piece in generator.sample()))
        expected = [(span.label_, span.start, span.end) for span in tagger(make_doc(tagger.vocab, tokens)).ents]
        assert list(network.spans(words_of(tokens), [0] * len(tokens))) == expected
        labels |= {label for label, _, _ in expected}
    assert labels == set(LABELS)
