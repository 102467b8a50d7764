import json
import re

import pytest
from django.core.management import CommandError, call_command

from engine import PRESETS
from sessions_app.models import ProviderRequest

pytestmark = pytest.mark.one_database


@pytest.fixture
def labelled(tmp_path):
    turn = {"text": "My name is Michael Torres.", "spans": [{"start": 11, "end": 25, "type": "PERSON"}]}
    (tmp_path / "own.jsonl").write_text(json.dumps({"turns": [turn]}))
    return tmp_path / "own.jsonl"


def balances(printed):
    """Values hidden and facts kept, from each policy's last row."""
    rows = re.findall(r"^(\w[\w ]*?)  +(\d+) of \d+ \S+ +(\d+) of", printed, re.MULTILINE)
    return {name: (int(hidden), int(kept)) for name, hidden, kept in rows}


def test_evaluate_weighs_questions_under_each_preset_or_under_one_policy(installed, tmp_path, capsys):
    question = {"turns": ["My name is Michael Torres.", "I have asthma."], "hide": ["Torres"], "keep": ["asthma"]}
    (tmp_path / "own.jsonl").write_text(json.dumps(question | {"name": "inhaler", "policy": "hiring"}))

    call_command("evaluate", tmp_path / "own.jsonl", show=5)
    printed = capsys.readouterr().out
    call_command("evaluate", tmp_path / "own.jsonl", policy="General", show=5)
    alone = capsys.readouterr().out

    assert balances(printed) == dict.fromkeys(PRESETS, (1, 0)) | {"Healthcare": (1, 1), "General": (0, 1)}
    assert printed.endswith("\n\ninhaler: lost 'asthma'\n")
    assert balances(alone) == {"General": (0, 1)}
    assert alone.endswith("\n\ninhaler: sent 'Torres'\n")


def test_evaluate_weighs_spans_under_each_preset_and_says_what_a_fact_is(installed, labelled, capsys):
    call_command("evaluate", labelled)

    printed = capsys.readouterr().out
    assert balances(printed) == dict.fromkeys(PRESETS, (1, 3)) | {"General": (0, 3)}
    assert "each word outside them counts as a fact" in printed


@pytest.mark.parametrize(("policy", "sent_early"), [("", "100.0%"), ("strict", "0.0%")])
def test_evaluate_scores_the_named_policy(installed, labelled, capsys, policy, sent_early):
    call_command("evaluate", labelled, policy=policy)

    assert re.search(rf"PERSON +1 +100.0% +{sent_early}", capsys.readouterr().out)


def test_evaluate_names_a_missing_file_or_policy(installed, labelled):
    with pytest.raises(CommandError, match="No such file"):
        call_command("evaluate", labelled.with_name("other"))
    with pytest.raises(CommandError, match="Lax is not one of the policies: General, Finance"):
        call_command("evaluate", labelled, policy="Lax")


def test_compare_counts_unrestored_stand_ins_and_its_requests_are_in_the_ledger(installed, provider, capsys):
    provider.reply = lambda messages: messages[-1]["content"] + " [MEDICAL_99]"

    call_command("compare")

    printed = capsys.readouterr().out
    assert re.search(r"Healthcare +[1-9]\d* +8\n", printed)
    assert balances(printed).keys() == {*PRESETS, "Presidio rules"}
    assert ProviderRequest.objects.count() == len(provider.requests) == 32
    assert "Haddad" not in str(provider.requests)
