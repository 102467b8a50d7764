"""Write down what a checkout offers: python -m tests.release.contract.snapshot RELEASED_CHECKOUT

The files beside this one come from commit 1e220af. Run it only on a release, never to make a test pass.
"""

import sys
from pathlib import Path

from tests.release.contract import engine_facts, facts

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    checkout = Path(sys.argv[1]).resolve()
    sys.path.insert(0, str(checkout))
    import engine

    if not Path(engine.__file__).is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of CAMP.")
    for part, collect in engine_facts.PARTS.items():
        facts.write(part, collect())
