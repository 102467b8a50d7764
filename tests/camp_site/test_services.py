"""What CAMP assumes of Redis, PgBouncer and Compose."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.server import camp
from tests.services import MASTER_KEY, PgBouncer, Postgres, Redis, find_program, free_port

PUBLISH = """
from uuid import uuid4
from kombu.exceptions import OperationalError
from sessions_app.core.queues import queue_screening

def publish():
    try:
        queue_screening(uuid4(), uuid4(), b"sealed", None)
        print("queued")
    except OperationalError as error:
        print("gave up:", error)
"""


def run(folder, code, **settings):
    done = camp(folder, "shell", "-v", "0", "-c", code, CAMP_MASTER_KEY=MASTER_KEY, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tls_redis(servers_installed, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with Redis(*tls):
        yield port, certificate


@pytest.mark.parametrize(
    ("host", "query", "outcome"),
    [
        ("127.0.0.1", "", "self-signed"),
        ("localhost", "?ssl_ca_certs={}", "Hostname mismatch"),
        ("127.0.0.1", "?ssl_ca_certs={}", "queued"),
    ],
)
def test_a_task_goes_only_to_a_redis_whose_certificate_is_right(tls_redis, tmp_path, host, query, outcome):
    port, certificate = tls_redis
    url = f"rediss://{host}:{port}/0{query.format(certificate)}"

    assert outcome in run(tmp_path, PUBLISH + "publish()", REDIS_URL=url)


def test_a_publish_gives_up_on_a_frozen_redis(servers_installed, tmp_path):
    with Redis() as redis:
        code = f"{PUBLISH}publish(); import os; os.kill({redis.process.pid}, {signal.SIGSTOP:d}); publish()"

        assert run(tmp_path, code, REDIS_URL=redis.url).startswith("queued\ngave up")


@pytest.fixture(scope="module")
def pooler(servers_installed):
    if not find_program("pgbouncer"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs PgBouncer")
    with Postgres() as postgres, PgBouncer(postgres) as pooler:
        yield pooler


def test_processes_that_start_together_behind_pgbouncer_migrate_once_and_leave_no_lock(pooler, tmp_path):
    code = "from sessions_app.management.base import PreparingCommand; PreparingCommand().prepare_database()"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: run(tmp_path / name, code, DATABASE_URL=pooler.url), "ab"))

    with pooler.connect() as database:
        assert database.execute("SELECT count(*) FROM auth_user").fetchone() == (1,)
        assert database.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)


def test_behind_pgbouncer_a_transaction_has_its_idle_limit_and_rows_are_read_in_chunks(pooler, tmp_path):
    code = """
from django.db import connection, transaction
with transaction.atomic():
    print(*connection.cursor().execute("SHOW idle_in_transaction_session_timeout").fetchone())
with connection.chunked_cursor() as cursor:
    cursor.execute("SELECT generate_series(1, 5)")
    print(*(cursor.fetchone()[0] for _ in range(5)))
"""
    with pooler.connect() as one, pooler.connect() as other, one.transaction(), other.transaction():
        assert one.execute("SELECT pg_backend_pid()").fetchone() != other.execute("SELECT pg_backend_pid()").fetchone()

    assert run(tmp_path, code, DATABASE_URL=pooler.url) == "15s\n1 2 3 4 5\n"


def test_the_compose_health_check_ignores_a_proxy(server, provider):
    compose = Path(__file__).parents[2].joinpath("deploy/compose.yaml").read_text()
    check = re.search(r'python, -c, "(.+)"', compose)[1].replace("http://127.0.0.1:8000", server.url)
    proxy = provider.base_url.removesuffix("/v1")

    assert subprocess.run([sys.executable, "-c", check], env={"HTTP_PROXY": proxy, "http_proxy": proxy}).returncode == 0
