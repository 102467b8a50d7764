import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from engine.policy import SHIPPED_POLICIES

from engine import CAMPMasker

WORKED_EXAMPLE = [
    ("Hi, I need help with my bank account.", 0, "LOW", "PASS", False),
    ("My name is Michael Torres.", 0.6, "LOW", "PASS", False),
    ("I bank with Chase, account ending in 4872.", 2.96, "HIGH", "BLOCK", True),
    ("I live in Austin, Texas.", 4.465, "CRITICAL", "PSEUDONYMIZE", True),
    ("My SSN is 512-34-7891.", 7.37, "CRITICAL", "BLOCK", True),
]


def play(masker):
    return [masker.process_turn(row[0], turn) for turn, row in enumerate(WORKED_EXAMPLE)]


@pytest.mark.parametrize("policy", [None, SHIPPED_POLICIES["General"]])
def test_the_worked_example_scores_and_decides_as_the_method_says(policy):
    results = play(CAMPMasker(policy=policy))
    assert [(r.cpe_score, r.risk_band, r.decision, r.triggered) for r in results] == [row[1:] for row in WORKED_EXAMPLE]


def test_the_worked_example_passes_as_typed_and_then_hides_the_whole_history():
    masker = CAMPMasker()
    results = play(masker)
    assert (results[1].sent_to_llm, results[1].rewritten_history) == ("My name is Michael Torres.", None)
    assert [len(result.rewritten_history) for result in results[2:]] == [3, 4, 5]
    sent = "\n".join(results[-1].rewritten_history)
    assert not [word for word in ("Michael", "Torres", "Chase", "4872", "Austin", "Texas", "7891") if word in sent]
    assert masker.demask_response(sent).splitlines()[1:] == [
        "My name is Michael Torres.",
        "I bank with Chase, account ending in [BLOCKED].",
        "I live in Austin, Texas.",
        "My SSN is [BLOCKED].",
    ]


def test_entities_have_offsets_in_the_text_as_typed():
    text = "SSN 512-34-7891, then mail lena@example.org"
    found = CAMPMasker().process_turn(text, 0).entities
    assert [(entity.entity_type, text[entity.start : entity.end]) for entity in found] == [
        ("US_SSN", "512-34-7891"),
        ("EMAIL_ADDRESS", "lena@example.org"),
    ]


def test_a_redaction_map_rewords_a_blocked_type_and_adds_another():
    masker = CAMPMasker(redaction_map={"US_SSN": "<ssn>", "EMAIL_ADDRESS": "<mail>"})
    result = masker.process_turn("SSN 512-34-7891, lena@example.org, cvv 737", 0)
    assert (result.decision, result.sent_to_llm) == ("BLOCK", "SSN <ssn>, <mail>, cvv [BLOCKED]")


def test_an_extra_pattern_gets_a_placeholder_and_the_default_weight():
    masker = CAMPMasker(0, extra_patterns=[{"entity": "EMPLOYEE_ID", "pattern": r"\bEMP-\d{6}\b", "score": 0.9}])
    result = masker.process_turn("Look up EMP-123456.", 0)
    assert (result.sent_to_llm, result.cpe_score) == ("Look up [EMPLOYEE_ID_1].", 0.3)
    assert "".join(masker.demask_stream(["Found [EMPLOY", "EE_ID_1]."])) == "Found EMP-123456."


@pytest.mark.parametrize(
    "pattern", [{"entity": "X", "pattern": "("}, {"entity": "X", "pattern": "a*"}, {"entity": "X"}]
)
def test_a_bad_extra_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match=r"(?i)pattern"):
        CAMPMasker(extra_patterns=[pattern])


def test_sessions_in_parallel_threads_keep_their_own_stand_ins():
    def converse(number):
        masker, text = CAMPMasker(threshold=0), f"Write to user{number}@corp.test or call 415-867-53{number:02}."
        sent = masker.process_turn(text, 0).sent_to_llm
        return text, sent, masker.demask_response(sent)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(converse, range(24)))
    assert all(sent != text == restored for text, sent, restored in results)
    assert len({sent for _, sent, _ in results}) == 24


def test_importing_the_engine_loads_no_heavy_library():
    heavy = {"spacy", "faker", "presidio_analyzer", "django", "langchain_core", "agent_framework"}
    code = f"import sys, engine; print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
