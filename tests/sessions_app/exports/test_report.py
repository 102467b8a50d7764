import csv
import io
import json
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from sessions_app import audit
from sessions_app.core.jobs import run_job
from sessions_app.models import AuditEvent, Connection, Job, Policy
from sessions_app.ops.connections import start_test
from sessions_app.oversight import actions
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from sessions_app.tasks import WORKS
from tests.browser.chat_page import WORKED_EXAMPLE

HOSTILE = "=1+1</script><img src=x>"


@pytest.fixture
def download(client, officer):
    def download(file_format="json", **period):
        client.force_login(officer)
        url = client.post("/dashboard/evidence/", {"format": file_format, **period}).json()["url"]
        run_job(Job.objects.latest("created_at").pk, WORKS)
        text = client.get(client.get(url).json()["result"]["file"]["url"]).content.decode("utf-8-sig")
        return json.loads(text) if file_format == "json" else text

    return download


def edit(author, name="General", **rules):
    policy = Policy.objects.get(is_default=True)
    draft = replace(draft_of(policy), name=name, rules=replace(policy.rules, **rules))
    save_policy(author, policy.pk, draft, policy.current.number)


def test_a_known_history_is_counted_and_its_values_are_left_out(download, say, session, officer, provider):
    for text in WORKED_EXAMPLE:
        say(text)
    actions.reveal(officer, session, "Michael Torres complained", None)
    actions.review(officer, session, "flag", "")
    audit.record(audit.Action.HOLD_PLACED, officer, session.id, reason="A dispute")
    audit.record(audit.Action.ERASED, None, cause="retention", sessions=3, reason="")
    edit(officer, threshold=1.5, never_hidden=("Quillfeather",), always_hidden=("Brambleworth",))
    tested = Connection(name="Draft", kind="openai", model="recorder", base_url=provider.base_url)
    answer_waiting_turns(start_test(officer, tested).id)

    tables = download()["tables"]

    (leak,) = tables["Sessions that sent an identifying value"]
    assert (leak["Exposure"], leak["Sent in clear"]) == (0.6, "Name")
    assert {row["Figure"]: row["Count"] for row in tables["Summary"]} == {
        "Sessions started": 1,
        "Of those, gateway sessions": 0,
        "Messages screened": 5,
        "Messages passed": 2,
        "Messages pseudonymised": 1,
        "Messages with a block": 2,
        "Requests to providers": 6,
        "Of those, connection tests": 1,
        "Of those, through the gateway": 0,
        "Values sent in clear": 1,
        "Findings in replies": 0,
        "Reveals": 1,
        "Reviews": 1,
        "Legal holds": 1,
        "Exports": 0,
        "Erasures": 1,
        "Sessions erased": 3,
    }
    assert tables["Blocks"] == [{"Agent": "agent", "Messages": 2}]
    assert tables["Values sent in clear"] == [{"Type": "Name", "Values": 1}]
    assert [(row["User"], row["Session"]) for row in tables["Reveals"]] == [("officer", str(session.id))]
    assert {row["Setting"]: row["After"] for row in tables["Policy changes"] if row["Version"] == 2} == {
        "Threshold": "1.5",
        "Terms never hidden": "Changed",
        "Terms always hidden": "Changed",
    }
    # Plotly's own source has a few of these words.
    files = download("csv") + download("html").split("<script>")[0] + json.dumps(tables)
    for value in ("Michael", "Torres", "Chase", "Austin", "512-34-7891", "Quillfeather", "Brambleworth"):
        assert value not in files
    assert AuditEvent.objects.filter(action="exported", actor="officer").count() == 3


def test_only_the_period_is_reported(download, say, officer):
    say("Hello")
    now = timezone.now()
    for days in (2, 4, 6):
        with time_machine.travel(now + timedelta(days)):
            edit(officer, threshold=days)
    day = (now + timedelta(4)).date()

    tables = download(start=day, end=day)["tables"]

    assert [row["Threshold"] for row in tables["Policies in force"] if row["Policy"] == "General"] == [2, 4]
    assert [(row["Before"], row["After"]) for row in tables["Policy changes"]] == [("2.0", "4.0")]
    assert not any(row["Count"] for row in tables["Summary"])


@pytest.mark.one_database
def test_it_says_when_each_policy_in_force_hides_what(download):
    rows = {row["Policy"]: row for row in download()["tables"]["Policies in force"]}
    first = {name: set(row["Hidden from the first message"].split(", ")) for name, row in rows.items()}

    assert first["General"] == {"Nothing"}
    assert first["Support"] & {"Name", "Street or postcode", "Town"} == {"Name", "Street or postcode"}
    assert "Town" in first["Strict"]
    assert rows["Hiring"]["Never hidden"] == "Large amount, Salary, State or country, Well-known organisation"
    assert [rows[name]["Agents may share a value"] for name in ("Support", "Strict")] == ["Yes", "No"]


def test_a_hostile_name_stays_text(download, officer):
    edit(officer, name=HOSTILE)

    page, cells = download("html"), {cell for row in csv.reader(io.StringIO(download("csv"))) for cell in row}

    assert "<img src=x>" not in page
    assert "=1+1&lt;/script&gt;&lt;img src=x&gt;" in page
    assert "'" + HOSTILE in cells
    assert HOSTILE not in cells


@pytest.mark.one_database
def test_an_altered_row_is_reported(download):
    assert download()["chain"]["intact"]
    AuditEvent.objects.filter(number=2).update(actor="somebody")

    assert not download()["chain"]["intact"]
    assert 'class="chain broken"' in download("html")


@pytest.mark.one_database
def test_a_row_altered_past_reading_is_named(client, officer):
    client.force_login(officer)
    AuditEvent.objects.filter(number=2).update(details={})
    url = client.post("/dashboard/evidence/", {"format": "csv"}).json()["url"]

    run_job(Job.objects.get().pk, WORKS)

    assert "Row 2 was altered" in client.get(url).json()["error"]


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("asked", "field"), [({"format": "pdf"}, "Format"), ({"end": "soon"}, "To"), ({"start": "2999-01-01"}, "From")]
)
def test_a_bad_request_is_named_and_starts_nothing(client, officer, asked, field):
    client.force_login(officer)

    response = client.post("/dashboard/evidence/", {"format": "csv", **asked})

    assert response.json()["error"].startswith(f"{field}: ")
    assert not Job.objects.exists()
