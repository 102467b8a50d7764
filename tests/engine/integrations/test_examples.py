import re
from pathlib import Path

from engine.policy import SHIPPED_POLICIES

from engine.policies.files import dump_policy
from tests.engine.integrations.desk import leaks, looks_up

PAGE = Path(__file__).parents[3] / "docs" / "engine.md"


def test_the_manuals_examples_run_and_send_no_real_value(provider, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.base_url)
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.chdir(tmp_path)
    Path("strict.json").write_bytes(dump_policy("Strict", SHIPPED_POLICIES["Strict"]))
    provider.reply = lambda messages: looks_up(messages) if "tools" in provider.requests[-1] else "Hello."

    names = {}
    for example in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE):
        exec(example, names)

    assert len(provider.requests) == 9
    assert leaks(provider.requests, "Torres", "ana@corp", "7891") == []
    assert capsys.readouterr().out.count("Found ana@corp.test is Michael Torres.") == 3
