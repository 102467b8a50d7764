"""Make v1/ by running the released commit on invented data: python -m tests.release.make_fixtures

It needs the git history and PostgreSQL. The files stand for what users have stored, so never make them again to get a
test to pass.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from bs4 import BeautifulSoup

from tests.chat_socket import ChatSocket
from tests.recording_provider import RecordingProvider
from tests.release.installation import CONNECTION_KEY, FIXTURES, MADE_AT, Installation, job_result, transcript
from tests.server import PASSWORD, Visitor, eventually
from tests.services import Postgres, find_program

RELEASE = "1e220af"
MASTER_KEY = "the master key of these fixtures alone"
ADMIN = "/admin/sessions_app/"
SAVE_SESSION = """
import json, sys
from pathlib import Path
from cryptography.fernet import Fernet
from engine import CAMPSession

folder, prompts, key = Path(sys.argv[1]), [], Fernet.generate_key()
def model(messages):
    prompts.append([message["content"] for message in messages])
    return "You said: " + messages[-1]["content"]

session = CAMPSession.wrap_messages(model, policy=str(folder / "policy.json"), redact_blocked=True)
session.chat("My SSN is 512-34-7891, and my badge is EMP-20417.")
session.chat("Please write to Michael Torres at michael.torres@corp.test.")
session.save(folder / "session.json")
session.save(folder / "session.encrypted", key=key)
facts = {"key": key.decode(), "score": session.cpe_score, "stand_ins": session.pseudonym_map, "sent": prompts[-1]}
(folder / "session.expected.json").write_text(json.dumps(facts, indent=1) + "\\n")
"""


def post(user, path, **fields):
    response = user.post(path, fields, allow_redirects=False)
    assert response.status_code < 400, response.text
    return response


def submit(admin, path, changes):
    """Fill in a page's form, as a browser would."""
    page = BeautifulSoup(admin.get(path).text, "html.parser")
    fields = {area["name"]: area.text.strip() for area in page.select("textarea[name]")}
    fields |= {option.find_parent("select")["name"]: option["value"] for option in page.select("[name] [selected]")}
    for box in page.select("input[name]:not([type=submit], [type=file])"):
        if box.get("type") not in ("checkbox", "radio") or box.has_attr("checked"):
            fields[box["name"]] = box.get("value", "on" if box.has_attr("checked") else "")
    response = post(admin, path, **fields | changes)
    assert response.status_code == 302, BeautifulSoup(response.text, "html.parser").get_text(" ", strip=True)
    return response.headers["Location"]


def set_up_desk(admin, provider):
    """Returns the id of the desk's own policy."""
    form = admin.get("/admin/auth/user/add/").text
    for name, role in {"agent": "Support", "officer": "Compliance"}.items():
        group = re.search(rf'value="(\d+)"[^>]*>\s*{role}\b', form)[1]
        post(admin, "/admin/auth/user/add/", username=name, password1=PASSWORD, password2=PASSWORD, groups=group)
    submit(admin, ADMIN + "team/add/", {"name": "Billing", "members": 2})
    for title, text in {
        "Refunds": "Refunds take fourteen working days.",
        "Routers": "Unplug routers overnight.",
    }.items():
        submit(admin, ADMIN + "article/add/", {"team": 1, "title": title, "text": text})
    connection = {"name": "Desk model", "model": "desk", "base_url": provider.base_url, "api_key": CONNECTION_KEY}
    submit(admin, ADMIN + "connection/add/", connection)
    first = {"name": "Desk", "provider": 1, "teams": 1, "retention_days": 90, "never_hidden": "Globex"}
    page = submit(admin, ADMIN + "policy/add/", first)
    pattern = {"entity": "EMPLOYEE_ID", "pattern": r"EMP-\d{5}", "score": 0.9, "must_match": "EMP-12345"}
    second = {f"pattern-0-{name}": value for name, value in pattern.items()} | {"pattern-TOTAL_FORMS": 1}
    submit(admin, page, second | {"threshold": 0, "always_hidden": "bluefinch", "PERSON-weight": 0.9})
    return int(re.search(r"\d+", page)[0])


def hold_conversations(agent, provider, policy_id):
    sessions = {}

    def chat(name, *texts, **options):
        sessions[name] = post(agent, "/chat/new/", **options).json()["id"]
        with ChatSocket(agent, sessions[name]) as page:
            return [page.say(text)["status"] for text in texts]

    chat("untriggered", "How long do refunds take?")
    chat(
        "triggered",
        "My name is Michael Torres.",
        "I live in Austin, Texas, and my phone is (512) 555-0142.",
        "I was born on 3 March 1984, I have diabetes and I earn $85,000 a year.",
        "Please write to Michael Torres at michael.torres@corp.test.",
    )
    chat("own_policy", "Badge EMP-20417 of Globex is on bluefinch.", policy=policy_id)
    chat("blocked", "My SSN is 512-34-7891.")
    chat("archived", "The parcel marked zorvane is late.")
    post(agent, f"/chat/{sessions['archived']}/hide/", text="zorvane", type="PERSON")
    post(agent, f"/chat/{sessions['archived']}/rename/", title="Late parcel")
    post(agent, f"/chat/{sessions['archived']}/archive/")
    chat("held", "Priya Raman disputes a charge. Her address is priya.raman@corp.test.")
    chat("erased", "Close the account of olga.berg@corp.test.")
    provider.fail_next(401)
    assert chat("failed", "Is the shop open?") == ["failed"]
    chat("stopped")
    with held_reply(agent, provider, sessions["stopped"], "Explain the whole tariff, line by line.") as (page, turn):
        page.send(type="stop", turn=0)
        assert page.finished(turn)["status"] == "stopped"
    chat("unfinished", "Please write to Dana Whitfield at dana.whitfield@corp.test.")
    post(agent, f"/chat/{sessions['unfinished']}/protect/")
    return sessions


@contextmanager
def held_reply(agent, provider, session_id, text):
    provider.pause_after(3)
    with ChatSocket(agent, session_id) as page:
        turn = page.submit(text)
        assert provider.paused.wait(30)
        yield page, turn
    provider.resume()


def oversee(officer, sessions):
    post(officer, f"/dashboard/sessions/{sessions['held']}/hold/", note="A dispute is open")
    post(officer, f"/dashboard/sessions/{sessions['triggered']}/review/", verdict="flag", note="Too much was shared")
    asked = {"query": "olga.berg@corp.test", "reason": "The customer asked", "ticked": sessions["erased"]}
    receipt = job_result(officer, post(officer, "/dashboard/people/erase/", **asked))["next"]
    file = job_result(officer, post(officer, "/dashboard/audit/export/", format="csv"))["file"]["url"]
    return {"receipt": int(receipt.split("/")[-2]), "job": file.split("/")[2], "job_file": officer.get(file).text}


def use(source, folder, database, back_up, **settings):
    with RecordingProvider() as provider:
        settings |= {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder", "CAMP_LLM_API_KEY": "test"}
        camp = Installation(source / "manage.py", folder / database, MADE_AT, CAMP_MASTER_KEY=MASTER_KEY, **settings)
        with camp.serve() as server:
            admin = Visitor(server.url, "admin")
            policy_id = set_up_desk(admin, provider)
            (FIXTURES / "policy.json").write_bytes(admin.get(f"{ADMIN}policy/{policy_id}/export/").content)
            agent = Visitor(server.url, "agent")
            sessions = hold_conversations(agent, provider, policy_id)
            facts = {"policy": policy_id, "sessions": sessions} | oversee(Visitor(server.url, "officer"), sessions)
            checkpoint = folder / f"{database}.checkpoint"
            camp.run("verify_audit", "--save-checkpoint", checkpoint)
            facts |= {"checkpoint": checkpoint.read_text(), "agent_cookie": agent.cookies["sessionid"]}
            with held_reply(agent, provider, sessions["unfinished"], "Has Dana Whitfield paid?") as (page, _):
                waiting = page.submit("Then thank Dana Whitfield.")
                eventually(lambda: page.sync() and waiting in page.turns)
                facts["turns"] = {name: transcript(agent, id_) for name, id_ in sessions.items() if name != "erased"}
                back_up(camp)
    (FIXTURES / f"{database}.expected.json").write_text(json.dumps(facts, indent=1) + "\n")


def back_up_sqlite(camp):
    backup = camp.data_dir.with_name("backup.sqlite3")
    camp.run("backup", backup)
    (FIXTURES / "sqlite.backup.gz").write_bytes(gzip.compress(backup.read_bytes(), mtime=0))


def dump_postgresql(camp):
    dump = subprocess.check_output([find_program("pg_dump"), "--no-owner", camp.settings["DATABASE_URL"]])
    # Older versions of PostgreSQL do not know these lines.
    dump = re.sub(rb"(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n", b"", dump)
    (FIXTURES / "postgresql.sql.gz").write_bytes(gzip.compress(dump, mtime=0))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), Path(name) / "source"
        source.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
        (FIXTURES / "master.key").write_text(MASTER_KEY + "\n")
        use(source, folder, "sqlite", back_up_sqlite)
        with Postgres() as postgres:
            use(source, folder, "postgresql", dump_postgresql, DATABASE_URL=postgres.url)
        subprocess.run([sys.executable, "-c", SAVE_SESSION, FIXTURES], cwd=source, check=True)


if __name__ == "__main__":
    main()
