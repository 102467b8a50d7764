import pytest

from engine.detection import Pattern, PatternError, detect


def found(text, **options):
    return [(each.entity_type, text[each.start : each.end]) for each in detect(text, **options)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pattern": "(EMP"}, "not valid RE2"),
        ({"pattern": r"(?<=EMP)\d+"}, "not valid RE2"),
        ({"pattern": r"\d*"}, "empty string"),
        ({"pattern": r"EMP|\b"}, "empty string"),
        ({"pattern": "E" * 1001}, "at most 1000"),
        ({"entity": "badge id"}, "capital letters"),
        ({"score": 1.5}, "score"),
        ({"score": "high"}, "score"),
        ({"context": "badge"}, "list of texts"),
        ({"must_match": ("EMP-1", "EMP-")}, "misses example 2"),
        ({"must_not_match": ("see EMP-1",)}, "matches example 1"),
    ],
)
def test_an_unusable_pattern_is_refused_with_its_cause(fields, cause):
    with pytest.raises(PatternError, match=cause):
        Pattern(**{"entity": "BADGE", "pattern": r"EMP-\d+", **fields})


@pytest.mark.parametrize("value", ["EMP-42", "ＥＭＰ-４２", "EMP\u200b-42", "CAFÉ-42"])
def test_a_match_has_its_offsets_as_typed(value):
    pattern = Pattern("BADGE", r"(?:EMP|CAFÉ)-\d+")
    assert found(f"déjà vu \ud800: {value} again", patterns=[pattern])[-1] == ("BADGE", value)


def test_a_context_word_lifts_a_weak_pattern():
    patterns = [Pattern("LOCKER", r"L\d\d", score=0.2, context=("locker",))]
    assert found("the locker is L42", patterns=patterns) == [("LOCKER", "L42")]
    assert found("the error is L42", patterns=patterns) == []


def test_a_pattern_that_would_backtrack_for_ever_still_answers():
    assert list(Pattern("RUN", r"(a+)+b").find("a" * 5000)) == []


def test_a_blocked_type_wins_an_overlap_and_the_rest_stays_covered():
    patterns = [Pattern("FILE", r"file [\d-]+ red", score=1.0)]
    expected = [("FILE", "file"), ("US_SSN", "219-09-9999"), ("FILE", "red")]
    assert found("see file 219-09-9999 red", patterns=patterns) == expected


def test_a_type_that_the_policy_blocks_wins_too():
    options = {"patterns": [Pattern("BADGE", r"emp\d+")], "blocked": {"BADGE"}}
    assert found("emp42@example.com", **options) == [("BADGE", "emp42"), ("EMAIL_ADDRESS", "@example.com")]


def test_high_confidence_drops_guesses_but_never_a_blocked_type():
    assert found("I live in Austin, cvv 737", min_confidence=1.0) == [("CARD_SECURITY_CODE", "737")]


@pytest.mark.parametrize("score", [0.5, 0.8, 1])
def test_a_policys_pattern_names_a_number_that_would_be_any_customer_number(score):
    text = "Employee ID: EMP-204818, member number 7731902"

    found = detect(text, patterns=[Pattern("EMPLOYEE_ID", r"EMP-\d{6}", score)])

    assert [(one.entity_type, text[one.start : one.end]) for one in found] == [
        ("EMPLOYEE_ID", "EMP-204818"),
        ("CUSTOMER_ID", "7731902"),
    ]
