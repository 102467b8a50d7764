"""Run a manage.py with its clock moved: at_another_time.py SECONDS MANAGE_PY ARGUMENTS..."""

import runpy
import sys
import time
from pathlib import Path

import time_machine

if __name__ == "__main__":
    _, seconds, *sys.argv = sys.argv
    sys.path[0] = str(Path(sys.argv[0]).parent)
    time_machine.travel(time.time() + float(seconds)).start()
    runpy.run_path(sys.argv[0], run_name="__main__")
