import json
from dataclasses import replace

import pytest
from engine.policy import Policy

from engine import PRESETS, CAMPMasker
from engine.detection.labelled import Label, LabelledTurn, read_conversations
from engine.evaluation.accuracy import measure
from engine.evaluation.baseline import mask_by_stock_rules
from engine.evaluation.experiment import count_unrestored, load_scenarios, per_message, under_camp
from engine.values.messages import Message, Role

CONVERSATION = [
    LabelledTurn("My name is Michael Torres.", [Label(11, 25, "PERSON")]),
    LabelledTurn("The blue one, to m@example.org", [Label(4, 8, "COLOUR")]),
]


def test_accuracy_tells_a_miss_from_a_value_sent_before_the_trigger():
    result = measure(Policy(), [CONVERSATION])

    assert (result.labelled, result.hidden) == ({"PERSON": 1, "COLOUR": 1}, {"PERSON": 1})
    assert result.sent_early == {"PERSON": 1}
    assert (result.other_words, result.other_words_masked, result.messages_overmasked) == (9, 3, 1)
    assert measure(Policy(threshold=0), [CONVERSATION]).sent_early.total() == 0
    assert measure(replace(Policy(), treatments={"PERSON": "keep"}), [CONVERSATION]).hidden.total() == 0


def test_what_a_policy_keeps_is_no_miss_and_is_not_masked():
    text = "I live in Austin, Texas."

    labelled = measure(PRESETS["Support"], [[LabelledTurn(text, [Label(10, 16, "TOWN"), Label(18, 23, "STATE")])]])
    unlabelled = measure(PRESETS["Support"], [[LabelledTurn(text, [Label(10, 16, "TOWN")])]])

    assert (+labelled.hidden, labelled.kept, labelled.mistakes) == ({"TOWN": 1}, {"STATE": 1}, [])
    assert unlabelled.other_words_masked == 0


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    line = json.dumps({"turns": [{"text": "I am Ana", "spans": [{"start": 5, "end": 8, "type": "person"}]}]})
    (tmp_path / "a.jsonl").write_bytes(f"\ufeff{line}\r\n\r\n{line}".encode())

    assert read_conversations(tmp_path / "a.jsonl") == [[("I am Ana", [(5, 8, "PERSON")])]] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n{", "line 2: not JSON"),
        (b'{"turns": [{"text": 1}]}', "line 1: expected"),
        (b'{"turns": [{"text": "a", "spans": [{"start": 0, "end": 2, "type": "X"}]}]}', "not within its text"),
        (b"\xff\xfe{\x00", "UTF-8"),
        (b"", "no conversations"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.jsonl").write_bytes(content)

    with pytest.raises(ValueError, match=cause):
        read_conversations(tmp_path / "a.jsonl")


@pytest.mark.parametrize("scenario", load_scenarios(), ids=lambda scenario: scenario.name)
def test_the_experiment_shows_what_rewriting_history_cannot_recall(scenario):
    name, usual = scenario.secrets[0], under_camp(scenario, 2.0)

    assert per_message(scenario, str).in_last_request == scenario.secrets
    assert name in per_message(scenario, mask_by_stock_rules).in_last_request
    assert (usual.in_last_request, usual.in_any_request[0]) == ([], name)
    assert under_camp(scenario, 0).in_any_request == []


def test_the_baseline_masks_what_its_rules_know():
    assert mask_by_stock_rules("Write to ana@example.org") == "Write to <EMAIL_ADDRESS>"


def test_a_stand_in_that_restoring_missed_is_counted():
    masker = CAMPMasker(0)
    surname = masker.process_turn("My name is Michael Torres", 0).sent_to_llm.split()[-1]
    replies = [Message(Role.ASSISTANT, text) for text in ("Dear Michael Torres", f"#team{surname} [MEDICAL_7]")]

    assert [count_unrestored(masker.conversation, [reply]) for reply in replies] == [0, 2]
