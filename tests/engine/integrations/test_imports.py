import runpy
import sys
from pathlib import Path

import pytest

from engine import integrations


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [("langchain", "langchain_core", "langchain"), ("agent_framework", "agent_framework", "agent-framework")],
)
def test_a_missing_framework_gets_an_install_hint(monkeypatch, module, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ModuleNotFoundError, match=rf'\[{extra}\].* pip install "{extra}'):
        runpy.run_path(str(Path(integrations.__file__).parent / module / "__init__.py"))


def test_the_middleware_says_that_it_needs_more_than_langchain_core(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[langchain\]"):
        from engine.integrations.langchain import CAMPMiddleware  # noqa: F401
