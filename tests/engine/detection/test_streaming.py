import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.detection import find_blocked, unsettled_from
from tests.engine.detection.examples import BLOCKED, HARMLESS, MARK

TEXTS = [MARK.sub(r"\2", example) for example in BLOCKED + HARMLESS]


def spans_before(text, offset):
    return [(found.start, found.end) for found in find_blocked(text) if found.start < offset]


def assert_settled_part_is_final(text, length):
    settled = unsettled_from(text[:length])
    final = spans_before(text, settled)
    assert spans_before(text[:length], settled) == final, text[:length]
    assert all(end <= settled for _, end in final), text[:length]


@pytest.mark.parametrize("text", TEXTS)
def test_what_is_settled_in_any_prefix_agrees_with_the_whole_text(text):
    for length in range(len(text) + 1):
        assert_settled_part_is_final(text, length)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(TEXTS), min_size=2, max_size=4), st.sampled_from([". ", "\n", " and "]), st.data())
def test_what_is_settled_agrees_when_values_follow_each_other(parts, joint, data):
    text = joint.join(parts)
    assert_settled_part_is_final(text, data.draw(st.integers(0, len(text))))


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("Thank you for waiting", ""),
        ("The CVV is ", ""),
        ("The CVV is 73", "73"),
        ("It is 4242 4242 ", "4242 4242 "),
        ("Allow 14 days for delivery", ""),
        ("Your password is Tr0m", "Tr0m"),
        ("Use sk-li", "sk-li"),
    ],
)
def test_only_a_possible_start_of_a_value_is_held_back(text, held):
    assert text[unsettled_from(text) :] == held
