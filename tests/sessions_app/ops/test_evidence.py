import json
import re

import pytest
from django.core.management import CommandError, call_command

from sessions_app.models import ProviderRequest


@pytest.fixture
def labelled(tmp_path):
    turn = {"text": "My name is Michael Torres.", "spans": [{"start": 11, "end": 25, "type": "PERSON"}]}
    (tmp_path / "own.jsonl").write_text(json.dumps({"turns": [turn]}))
    return tmp_path / "own.jsonl"


@pytest.mark.parametrize(("policy", "sent_early"), [("", "100.0%"), ("strict", "0.0%")])
def test_evaluate_scores_the_named_policy(installed, labelled, capsys, policy, sent_early):
    call_command("evaluate", labelled, policy=policy)

    assert re.search(rf"PERSON +1 +100.0% +{sent_early}", capsys.readouterr().out)


def test_evaluate_names_a_missing_file_or_policy(installed, labelled):
    with pytest.raises(CommandError, match="No such file"):
        call_command("evaluate", labelled.with_name("other"))
    with pytest.raises(CommandError, match="General, Finance"):
        call_command("evaluate", labelled, policy="Lax")


def test_compare_counts_unrestored_stand_ins_and_its_requests_are_in_the_ledger(installed, provider, capsys):
    provider.reply = lambda messages: messages[-1]["content"] + " [MEDICAL_99]"

    call_command("compare")

    assert re.search(r"Healthcare +[1-9]\d* +8\n", capsys.readouterr().out)
    assert ProviderRequest.objects.count() == len(provider.requests) == 32
    assert "Haddad" not in str(provider.requests)
