import shlex
import tomllib
from pathlib import Path

from engine import how_to_install


def test_each_hint_installs_what_its_extra_declares_and_never_camp_itself():
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for extra, packages in declared["optional-dependencies"].items():
        if extra not in ("all", "dev"):
            assert shlex.split(how_to_install(extra).partition("run: ")[2]) == ["pip", "install", *packages]
