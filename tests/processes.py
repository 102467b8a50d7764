"""Starts the camp command in a real process, forked from one that has already loaded the detector and the libraries.

Loading them is most of a start. Django's settings and the application itself are still loaded anew in each process.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
READ_WHILE_LOADING = ("CAMP_RECOGNIZERS", "CAMP_SPACY_MODEL", "PYTHONPATH")

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.preloaded"])


def start(command, *, env, stdout, stderr=None, cwd=None, fresh=False):
    """As Popen, with output to these paths. A `fresh` process loads everything itself, as a user's does.

    The command is forked if it names this checkout's manage.py, as the script or as a wrapping script's argument.
    """
    fresh = fresh or any(env.get(name) != os.environ.get(name) for name in READ_WHILE_LOADING)
    with stdout.open("w") as out, (stderr or stdout).open("a") as err:
        if fresh or MANAGE[1] not in command or command[1].startswith("-"):
            return subprocess.Popen(command, env=env, cwd=cwd, stdout=out, stderr=err if stderr else out)
    return Forked(command, env, cwd or Path.cwd(), stdout, stderr or stdout)


class Forked:
    """The part of Popen that tests use."""

    def __init__(self, command, env, cwd, stdout, stderr):
        self.args = [os.fspath(argument) for argument in command]
        self._process = _forks.Process(target=_run, args=(self.args[1:], env, cwd, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(argv, env, cwd, stdout, stderr):
    for descriptor, path in enumerate([stdout, stderr], 1):
        with path.open("a") as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    runpy.run_path(argv[0], run_name="__main__")
