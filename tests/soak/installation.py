"""The installation under test, laid out as docs/operator.md describes, with all that it logs or gives to Redis."""

import json
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

from tests.server import camp
from tests.services import Cluster, find_program

WORKERS = {
    "screen": ["worker", "--queue", "screen"],
    "answer 1": ["worker", "--queue", "answer"],
    "answer 2": ["worker", "--queue", "answer"],
    "jobs": ["worker", "--queue", "jobs"],
    "beat": ["beat"],
}
OWN_PROCESSES = ["web", *WORKERS]
PROCESSES = [*OWN_PROCESSES, "Redis", "PostgreSQL"]


class Installation(ExitStack):
    def __init__(self, folder, provider, command, **settings):
        super().__init__()
        self.folder = folder
        model = {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder"}
        # Room for the longest call, and the log format that says most.
        others = {"CAMP_LLM_CONTEXT_TOKENS": "1000000", "CAMP_LOG_FORMAT": "json"}
        self.cluster = Cluster(folder, command, durable=True, **model, **others, **settings)
        self.logs, self.redis_log = folder / "all.log", folder / "redis-commands.log"
        self.unexpected_exits = []

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            cluster = self.cluster
            self._log = cluster.postgres.log = self.enter_context(self.logs.open("ab", buffering=0))
            self.callback(self._keep_last_logs)
            self.parts = {}
            self.enter_context(cluster)
            self._listen_to_redis()
            self.web = cluster.web
            self.parts |= {"web": cluster.web, "Redis": cluster.redis, "PostgreSQL": cluster.postgres}
            for name, arguments in WORKERS.items():
                self.parts[name] = cluster.add(*arguments)
            undo.pop_all()
        return self

    def stop(self, name, how=signal.SIGKILL):
        process = self.parts[name].process
        if process.poll() is not None:
            self.unexpected_exits.append(f"{name} had exited by itself, with code {process.returncode}")
        process.send_signal(how)
        try:
            process.wait(90)
        except subprocess.TimeoutExpired:
            self.unexpected_exits.append(f"{name} did not stop within 90 s of being asked")
            process.kill()
            process.wait()

    def start(self, name):
        part = self.parts[name]
        if name in OWN_PROCESSES:
            self._log.write(part.log_path.read_bytes())
        if name == "web":
            part.__enter__()
        else:
            part.start()
        if name == "Redis":
            self._listen_to_redis()

    def configure(self, **settings):
        """For commands, and for each process from its next start."""
        self.web.settings |= settings
        for name in WORKERS:
            self.parts[name].env |= settings

    def camp(self, *arguments, **settings):
        done = camp(self.web.data_dir, *arguments, command=self.web.command, **self.web.settings | settings)
        self._log.write((done.stdout + done.stderr).encode())
        return done

    def records(self, surname=None, **settings):
        """The database's contents, decrypted, and so kept out of the logs."""
        code = f"from tests.soak.records import show; show({surname!r})"
        done = camp(self.web.data_dir, "shell", "-v0", "-c", code, **self.web.settings | settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def dump(self):
        return self.postgres_tool("pg_dump", "--format=custom", self.cluster.postgres.url)

    def postgres_tool(self, name, *arguments):
        return subprocess.run([find_program(name), *map(str, arguments)], check=True, capture_output=True).stdout

    def _keep_last_logs(self):
        for name in self.parts.keys() & OWN_PROCESSES:
            self._log.write(self.parts[name].log_path.read_bytes())

    def _listen_to_redis(self):
        """Redis keeps little, so what counts is every command that it is given."""
        monitor = socket.create_connection(("127.0.0.1", self.cluster.redis.port))
        monitor.sendall(b"MONITOR\r\n")

        def copy():
            with monitor, self.redis_log.open("ab", buffering=0) as file, suppress(ConnectionError):
                while data := monitor.recv(1 << 20):
                    file.write(data)

        threading.Thread(target=copy, daemon=True).start()
