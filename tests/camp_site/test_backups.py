import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
import requests

from tests.chat_socket import ChatSocket
from tests.server import Server, Visitor, camp
from tests.services import Postgres, find_program

TEXT = "How do I reset the router?"


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(result):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def chat(visitor):
    with ChatSocket(visitor) as page:
        assert page.say(TEXT)["status"] == "done"
        return page.session_id


def reads(visitor, session_id):
    with ChatSocket(visitor, session_id) as page:
        return TEXT in str(page.turns)


@pytest.fixture(scope="module")
def site(tmp_path_factory, provider_settings):
    """A running server that was backed up, and then had its key rotated."""
    folder = tmp_path_factory.mktemp("backups")
    with Server(folder / "data", **provider_settings) as server:
        visitor, backup = Visitor(server.url, "admin"), folder / "backup"
        session_id = chat(visitor)
        visitor.post("/prompts/new/", {"name": "Router", "text": TEXT, "audience": "mine"})
        made = visitor.post("/admin/sessions_app/apikey/add/", {"owner": 1, "name": "Helpdesk"}).text
        visitor.headers["Authorization"] = "Bearer " + re.search(r"sk-camp-\w+", made)[0]
        said = succeeds(camp(server.data_dir, "backup", backup))
        succeeds(camp(server.data_dir, "rotate_keys"))
        [retired] = server.data_dir.glob("retired-*.key")
        yield SimpleNamespace(
            data=server.data_dir, visitor=visitor, session=session_id, backup=backup, said=said, old=retired.read_text()
        )


@pytest.fixture
def stopped(site, tmp_path):
    return shutil.copytree(site.data, tmp_path / "data")


def test_a_backup_is_private_and_holds_no_master_key(site):
    assert site.backup.stat().st_mode & 0o777 == 0o600
    assert site.old.strip().encode() not in site.backup.read_bytes()
    assert TEXT.encode() not in site.backup.read_bytes()
    assert "does not hold the master key" in site.said


def test_a_running_server_takes_up_the_new_key(site):
    assert reads(site.visitor, site.session)
    assert reads(site.visitor, chat(site.visitor))
    assert site.visitor.get("/v1/models").status_code == 200


def test_nothing_in_use_is_overwritten(site):
    assert "exists already" in refusal(camp(site.data, "backup", site.data / "master.key"))
    assert "Stop it, then restore" in refusal(camp(site.data, "restore", site.backup))


def test_an_earlier_backup_is_restored_under_the_new_key_with_nobody_signed_out(site, stopped, provider_settings):
    replaced = (stopped / "camp.sqlite3-wal").read_bytes()

    succeeds(camp(stopped, "restore", site.backup, CAMP_OTHER_MASTER_KEYS=site.old))

    assert [file.read_bytes() for file in stopped.glob("replaced-*/camp.sqlite3-wal")] == [replaced]
    with Server(stopped, **provider_settings) as server:
        assert reads(SimpleNamespace(url=server.url, cookies=site.visitor.cookies), site.session)
        assert requests.get(server.url + "/v1/models", headers=site.visitor.headers, timeout=30).status_code == 200
        assert TEXT in requests.get(server.url + "/prompts/", cookies=site.visitor.cookies, timeout=30).text


@pytest.mark.parametrize("cause", ["Wrong master key", "is damaged", "newer version", "No such file"])
def test_a_backup_that_cannot_be_used_changes_nothing(site, stopped, tmp_path, cause):
    backup = tmp_path / "backup"
    if cause != "No such file":
        backup.write_bytes(site.backup.read_bytes()[: -5000 if cause == "is damaged" else None])
    if cause == "newer version":
        with closing(sqlite3.connect(backup)) as database, database:
            database.execute("INSERT INTO django_migrations VALUES (NULL, 'sessions_app', '9999_later', '')")
    before = {file: file.read_bytes() for file in stopped.iterdir()}

    assert cause in refusal(camp(stopped, "restore", backup))
    assert {file: file.read_bytes() for file in stopped.iterdir()} == before


def test_the_documented_way_for_postgresql(servers_installed, tmp_path, provider_settings):
    old, new, data, dump = "the old key of this test", "the new key of this test", tmp_path / "data", tmp_path / "dump"
    with Postgres() as postgres:
        first = {"DATABASE_URL": postgres.url, "CAMP_MASTER_KEY": old, "CAMP_OTHER_MASTER_KEYS": new}
        assert "docs/operator.md" in refusal(camp(data, "backup", dump, **first))
        assert "docs/operator.md" in refusal(camp(data, "restore", dump, **first))
        with Server(data, **provider_settings, **first) as server:
            visitor = Visitor(server.url, "admin")
            session_id = chat(visitor)
            succeeds(camp(data, "rotate_keys", **first | {"CAMP_MASTER_KEY": new, "CAMP_OTHER_MASTER_KEYS": old}))
            assert reads(visitor, session_id)
            subprocess.run([find_program("pg_dump"), "--format=custom", f"--file={dump}", postgres.url], check=True)

        with postgres.connect() as database:
            database.execute("CREATE DATABASE camp_restored")
        url = postgres.url.removesuffix("postgres") + "camp_restored"
        restore = [find_program("pg_restore"), "--no-owner", "--single-transaction", f"--dbname={url}", dump]
        subprocess.run(restore, check=True)

        with Server(data, **provider_settings, DATABASE_URL=url, CAMP_MASTER_KEY=new) as server:
            visitor.url = server.url
            assert reads(visitor, session_id)
