from functools import reduce

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.masking.phrases import Terms
from engine.masking.tokens import extend_key, key_of, tokenise, words_of

PIECES = [*"aZn07 _-%\\'’—ßİé\u0301\u200b５＼％王・〇²•", r"\u00e9", r"\u0040", "%C3%A9", "%20", "&#39;"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=500, database=None)


@seeded
@given(texts)
def test_the_quick_ways_to_words_and_keys_agree_with_the_tokens(text):
    keys = [token.key for token in tokenise(text)]
    assert words_of(text) == keys
    assert key_of(text) == reduce(extend_key, keys, "")


@seeded
@given(texts)
def test_skipping_harmless_text_never_skips_a_phrase(text):
    tokens = tokenise(text)
    if tokens and tokens[-1].end - tokens[0].start <= 6:
        assert Terms([text]).find(f"so {text} then")
