"""Real PostgreSQL and Redis servers on loopback, and CAMP's processes on top of them."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from base64 import b64decode
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import redis

from tests.processes import MANAGE, start
from tests.server import Server, environment, eventually

MASTER_KEY = "a master key for tests alone"


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or (str(debian[-1]) if debian else None)


def missing_servers():
    return [name for name in ("initdb", "redis-server") if not find_program(name)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def with_base64_opened(data):
    runs = re.findall(rb"(?:[A-Za-z0-9+/]{4}){6,}", data)
    return data + b"".join(with_base64_opened(b64decode(run)) for run in runs)


class Service:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def restart(self):
        self.stop()
        self.start()


class Postgres(Service):
    def __init__(self, *, durable=False):
        self.port, self.durable = free_port(), durable
        self.log = subprocess.DEVNULL
        self.url = f"postgres://camp@127.0.0.1:{self.port}/postgres"
        # It refuses to run as root.
        self._owner = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="camp-postgres-")
        if self._owner:
            shutil.chown(self.folder, "nobody")
        command = [find_program("initdb"), "-D", self.folder, "-U", "camp", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*command, "--locale=C"], check=True, capture_output=True, **self._owner)
        return super().__enter__()

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [find_program("postgres"), "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command += [] if self.durable else ["-F"]

        def is_up():
            # After a kill it refuses to start until its old backends have noticed, and left.
            if self.process.poll() is not None:
                self.process = subprocess.Popen(command, stderr=self.log, **self._owner)
            return self._answers()

        self.process = subprocess.Popen(command, stderr=self.log, **self._owner)
        eventually(is_up, timeout=60)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(30)

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def _answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True


class PgBouncer(Service):
    """In transaction mode. It hands out its sessions in turn, so whatever is left on one is soon missed."""

    def __init__(self, postgres):
        self.port, self._postgres = free_port(), postgres
        self.url = f"postgres://camp@127.0.0.1:{self.port}/postgres"

    def start(self):
        settings = Path(self._postgres.folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self._postgres.port} user=camp\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        command = [find_program("pgbouncer"), settings]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._postgres._owner)
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    connect, _answers = Postgres.connect, Postgres._answers


class Redis(Service):
    def __init__(self, *options):
        self.port, self._options = free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *self._options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Worker(Service):
    def __init__(self, log_path, env, command, *, fresh=False):
        self.log_path, self.env, self._command, self._fresh = log_path, env, command, fresh

    def start(self):
        self.process = start(self._command, env=self.env, stdout=self.log_path, fresh=self._fresh)
        try:
            eventually(self._is_ready, timeout=120)
        except BaseException:
            self.stop()
            raise

    def stop(self):
        """As kill -9 does."""
        self.process.kill()
        self.process.wait()

    def _is_ready(self):
        assert self.process.poll() is None, self.log_path.read_text()
        return "is ready" in self.log_path.read_text()


class Cluster(ExitStack):
    """PostgreSQL, Redis and a web process. `add` starts more: cluster.add("worker", "--beat")."""

    def __init__(self, folder, command=MANAGE, *, durable=False, fresh=False, **settings):
        super().__init__()
        self.command = command
        self.folder, self.fresh, self.settings, self.workers = Path(folder), fresh, settings, []
        self.postgres, self.redis = Postgres(durable=durable), Redis()

    def __enter__(self):
        self.settings |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url, "CAMP_MASTER_KEY": MASTER_KEY}
        try:
            self.enter_context(self.postgres)
            self.enter_context(self.redis)
            self.web = self.enter_context(Server(self.folder / "web", self.command, fresh=self.fresh, **self.settings))
        except BaseException:
            self.close()
            raise
        return self

    def add(self, *arguments):
        name = f"worker{len(self.workers)}"
        env = environment(self.folder / name, **self.settings)
        worker = Worker(self.folder / f"{name}.log", env, [*self.command, *arguments], fresh=self.fresh)
        self.workers.append(self.enter_context(worker))
        return worker
