import gc
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, Span

from engine.detection import detect
from engine.detection.nlp import ANY_LANGUAGE, ForgetfulEngine

ENGINE = ForgetfulEngine()


@Language.component("first_word_is_a_name")
def first_word_is_a_name(doc):
    doc.ents = [Span(doc, 0, 1, "PERSON")]
    return doc


@settings(derandomize=True, deadline=None)
@given(st.text(" \n\tab1é_-字"))
def test_tokens_keep_the_offsets_of_any_text(text):
    read = ENGINE.process_text(text, ANY_LANGUAGE)
    assert read.tokens.text == text
    assert all(text.startswith(token.text, at) for token, at in zip(read.tokens, read.tokens_indices, strict=True))


def test_threads_get_their_own_entities_and_the_pipeline_keeps_no_word():
    engine = ForgetfulEngine()
    engine.pipeline.add_pipe("first_word_is_a_name")
    before = set(engine.pipeline.vocab.strings)
    names = [f"Quillon{letter}" for letter in "abcdefghijklmnop"]
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda name: engine.process_text(f"{name} Called.", ANY_LANGUAGE), names))
    assert [each.entities[0].text for each in read] == names
    assert read[0].keywords == ["quillona", "called"]
    assert set(engine.pipeline.vocab.strings) == before


def test_no_document_outlives_its_call():
    detect("Ottoline Varga, SSN 219-09-9999")
    assert not [each for each in gc.get_objects() if type(each) is Doc and "Ottoline" in each.text]
