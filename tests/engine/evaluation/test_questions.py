import json

import pytest

from engine import PRESETS, Policy
from engine.evaluation import Question, load_questions, read_questions, weigh, weigh_per_message
from engine.evaluation.questions import Fact


def question(turns, hide=(), keep=()):
    return Question("case", "", turns, list(hide), list(keep))


def test_a_value_counts_in_any_request_and_a_fact_in_the_last():
    turns = ["He has asthma.", "His name is Michael Torres, and he lives in Austin."]
    asked = question(turns, hide=["ASTHMA", "Torres"], keep=[Fact("asthma"), Fact("he lives")])

    balance = weigh([asked], PRESETS["General"])

    assert (balance.hidden, balance.values, balance.kept, balance.facts, balance.faultless) == (1, 2, 1, 2, 0)
    assert balance.mistakes == ["case: sent 'ASTHMA'", "case: lost 'asthma'"]


@pytest.mark.parametrize(
    ("fact", "is_kept"),
    [(Fact("30"), False), (Fact("30", "30 to 39"), True), (Fact("30", "30 to 3"), False), (Fact("1"), False)],
)
def test_a_hint_keeps_a_fact_only_where_the_question_accepts_it(fact, is_kept):
    policy = Policy(threshold=0, treatments={"AGE": "generalise"})

    assert weigh([question(["She is 30 years old."], keep=[fact])], policy).kept == is_kept


def test_the_shipped_questions_hold_their_values_and_facts_and_cover_four_trades():
    questions = load_questions()
    unmasked = weigh_per_message(questions, str)

    assert {each.policy for each in questions} == {"Support", "Finance", "Healthcare", "Hiring"}
    assert (unmasked.hidden, unmasked.kept) == (0, unmasked.facts)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"turns": ["I am Ana"]}, 'nothing under "hide" or "keep"'),
        ({"turns": ["I am Ana"], "hide": "Ana"}, "line 1: expected"),
        ({"turns": ["I am Ana"], "hide": [7]}, "line 1: expected"),
        ({"turns": ["I am Ana", {"text": "Ana"}], "hide": ["Ana"]}, "line 1: expected"),
        ({"turns": ["I am Ana"], "hide": ["ana", "Anna"]}, 'entry 2 of "hide" is in none'),
        ({"turns": ["I am Ana"], "keep": [""]}, 'entry 1 of "keep" is in none'),
        ({"turns": [], "keep": [{"fact": "Ana"}]}, 'entry 1 of "keep" is in none'),
    ],
)
def test_a_bad_question_is_refused_with_the_cause(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_text(json.dumps(line))

    with pytest.raises(ValueError, match=cause):
        read_questions(tmp_path / "a.jsonl")
