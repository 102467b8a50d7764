import pytest

from engine.detection import detect, find_blocked
from engine.detection.reading import read
from engine.detection.rules import blocked_rules, other_rules
from engine.values.entities import ALWAYS_BLOCKED, ENTITY_TYPES, PICTURED_NUMBER
from tests.engine.detection.examples import ANSWERS, BLOCKED, HARMLESS, MARK, OTHERS, WORKED_EXAMPLE


def marked(example, find):
    text = MARK.sub(r"\2", example)
    for found in reversed(find(text)):
        text = f"{text[: found.start]}«{found.entity_type}:{text[found.start : found.end]}»{text[found.end :]}"
    return text


@pytest.mark.parametrize("example", WORKED_EXAMPLE + BLOCKED + OTHERS + HARMLESS)
def test_finds_exactly_the_marked_values(example):
    assert marked(example, detect) == example


@pytest.mark.parametrize("example", BLOCKED + HARMLESS)
def test_blocked_types_need_no_model(example):
    assert marked(example, find_blocked) == example


@pytest.mark.parametrize(("previous", "example"), ANSWERS)
def test_a_bare_answer_is_read_with_its_question(previous, example):
    assert marked(example, lambda text: detect(text, previous=previous)) == example


def test_every_type_has_an_example():
    assert {kind for example in BLOCKED for kind, _ in MARK.findall(example)} == ALWAYS_BLOCKED - {PICTURED_NUMBER}
    shown = {kind for example in BLOCKED + OTHERS for kind, _ in MARK.findall(example)}
    assert shown == ENTITY_TYPES.keys() - {PICTURED_NUMBER}


@pytest.mark.parametrize("rules", [blocked_rules, other_rules])
def test_no_rule_that_would_match_is_skipped(rules):
    for example in WORKED_EXAMPLE + BLOCKED + OTHERS + HARMLESS:
        text = read(MARK.sub(r"\2", example)).text
        matching = {rule for rule in rules().rules if any(rule.find(text))}
        assert matching <= set(rules().candidates(text)), example
