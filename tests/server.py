"""A real `camp serve`, in a process of its own."""

import itertools
import os
import re
import signal
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import requests

from tests.processes import MANAGE, start

PASSWORD = "correct horse battery staple"
METRICS_TOKEN = "scraper"


def eventually(check, timeout=30):
    """The first true result of check()."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def environment(data_dir, **settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("CAMP_", "DJANGO_"))}
    return inherited | {"CAMP_DATA_DIR": str(data_dir), "CAMP_ADMIN_PASSWORD": PASSWORD} | settings


def camp(data_dir, *arguments, command=MANAGE, cwd=None, **settings):
    env = environment(data_dir, **settings)
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        process = start([*command, *arguments], env=env, cwd=cwd, stdout=stdout, stderr=stderr)
        try:
            return subprocess.CompletedProcess(process.args, process.wait(180), stdout.read_text(), stderr.read_text())
        finally:
            process.kill()


@cache
def migrated_database():
    """Tables alone. Making them is most of a first start, and each server still makes its own keys and policies."""
    with tempfile.TemporaryDirectory() as folder:
        done = camp(folder, "migrate")
        assert done.returncode == 0, done.stderr
        return Path(folder, "camp.sqlite3").read_bytes()


class Visitor(requests.Session):
    """Somebody signed in, without a browser."""

    def __init__(self, url, username, password=PASSWORD):
        super().__init__()
        self.url, self.trust_env = url, False
        self.get("/login/")
        self.post("/login/", {"username": username, "password": password}, allow_redirects=False)
        assert "sessionid" in self.cookies, "sign-in failed"

    def request(self, method, url, **options):
        self.headers["X-CSRFToken"] = self.cookies.get("csrftoken", "")
        return super().request(method, self.url + url, **{"timeout": 30} | options)


class Server:
    password = PASSWORD

    def __init__(self, data_dir, command=MANAGE, *, fresh=False, **settings):
        self.data_dir, self.command, self.fresh, self.settings = Path(data_dir), command, fresh, settings
        self.log_path = self.data_dir.with_name(self.data_dir.name + ".log")
        self.port = 0
        self._numbers = itertools.count(1)
        self._admin = None

    def __enter__(self):
        database = self.data_dir / "camp.sqlite3"
        if MANAGE[1] in self.command and not (self.fresh or "DATABASE_URL" in self.settings or database.exists()):
            self.data_dir.mkdir(parents=True, exist_ok=True)
            database.touch(0o600)
            database.write_bytes(migrated_database())
        self.process = start(
            [*self.command, "serve", "--port", str(self.port)],
            env=environment(self.data_dir, **self.settings),
            cwd=self.data_dir.parent,
            stdout=self.log_path,
            fresh=self.fresh,
        )
        try:
            self.url, port = eventually(self._address, timeout=120).groups()
            self.port = int(port)
            requests.get(self.url + "/healthz", timeout=30).raise_for_status()
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *error):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def _address(self):
        assert self.process.poll() is None, self.log_path.read_text()
        return re.search(r"(http://127\.0\.0\.1:(\d+))/", self.log_path.read_text())

    def make_default(self, policy):
        code = f"from tests.policies import make_default; make_default({policy!r})"
        done = camp(self.data_dir, "shell", "-c", code, **self.settings)
        assert done.returncode == 0, done.stderr

    def add_user(self, *roles):
        """Through the admin pages, as an admin would."""
        self._admin = self._admin or Visitor(self.url, "admin")
        username = f"user{next(self._numbers)}"
        form = self._admin.get("/admin/auth/user/add/").text
        groups = [re.search(rf'value="(\d+)"[^>]*>\s*{role}\b', form)[1] for role in roles]
        fields = {"username": username, "password1": PASSWORD, "password2": PASSWORD, "groups": groups}
        assert self._admin.post("/admin/auth/user/add/", fields, allow_redirects=False).status_code == 302
        return username
