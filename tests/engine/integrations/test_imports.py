import subprocess
import sys

import pytest


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env={})


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [("langchain", "langchain_core", "langchain"), ("agent_framework", "agent_framework", "agent-framework")],
)
def test_a_missing_framework_gets_an_install_hint(module, package, extra):
    error = python(f"import sys; sys.modules['{package}'] = None; import engine.integrations.{module}").stderr
    assert error.splitlines()[-1].startswith(("ImportError", "ModuleNotFoundError"))
    assert f"[{extra}]" in error.splitlines()[-1]


def test_the_engine_loads_neither_django_nor_a_framework():
    code = "import sys, engine; engine.CAMPSession.wrap(str).chat('I am Ana Ruiz.'); print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    assert "engine.session" in loaded
    assert loaded.isdisjoint({"django", "celery", "langchain_core", "agent_framework"})
