"""Write down what a checkout offers: python -m tests.release.contract.snapshot RELEASED_CHECKOUT

The files beside this one come from commit 1e220af. Run it only on a release, never to make a test pass.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.recording_provider import RecordingProvider
from tests.release.contract import app_facts, engine_facts, facts
from tests.release.contract.served_facts import served
from tests.server import METRICS_TOKEN, Server


def main(checkout: Path, scratch: Path) -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(checkout))
    os.chdir(checkout)  # Celery puts the working folder first on the path
    os.environ |= {"DJANGO_SETTINGS_MODULE": "camp_site.settings", "CAMP_DATA_DIR": str(scratch)}
    django.setup()
    if not Path(sys.modules["engine"].__file__).is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of CAMP.")
    for part, collect in (engine_facts.PARTS | app_facts.PARTS).items():
        facts.write(part, collect())
    with RecordingProvider() as provider:
        settings = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder", "CAMP_LLM_API_KEY": "test"}
        command = [sys.executable, "-B", str(checkout / "manage.py")]
        with Server(scratch / "data", command, CAMP_METRICS_TOKEN=METRICS_TOKEN, **settings) as server:
            facts.write("served", served(server, provider))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
