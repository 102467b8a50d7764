"""Where a gateway session shows, and where it does not."""

import csv
import io
import json

import pytest
from asgiref.sync import async_to_sync
from bs4 import BeautifulSoup

from sessions_app.core.jobs import run_job
from sessions_app.gateway.keys import create_key
from sessions_app.models import ChatSession, Job
from sessions_app.tasks import WORKS
from tests.sessions_app.core.test_access import PAGES, connects


@pytest.fixture
def of_gateway(session, say):
    say("My name is Michael Torres.")
    key, _ = create_key(None, session.owner, "Helpdesk")
    ChatSession.objects.update(way_in="gateway", api_key=key)
    return session


def test_officers_see_it_marked(client, officer, of_gateway):
    def is_marked(response):
        return "Gateway" in [badge.text for badge in BeautifulSoup(response.text, "html.parser").select(".badge")]

    def download(path, file_format):
        url = client.post(path, {"format": file_format}).json()["url"]
        run_job(Job.objects.latest("created_at").pk, WORKS)
        return client.get(client.get(url).json()["result"]["file"]["url"]).content.decode("utf-8-sig")

    client.force_login(officer)
    page = f"/dashboard/sessions/{of_gateway.id}/"

    for path in ("/dashboard/", "/dashboard/?way_in=gateway", "/dashboard/fine-tuning/", page):
        assert is_marked(client.get(path)), path
    assert client.get("/dashboard/?way_in=chat").context["page"].rows == []
    assert "API key Helpdesk" in client.get(page).text
    assert is_marked(client.post("/dashboard/people/", {"query": "Michael Torres", "reason": "A request"}))
    rows = csv.DictReader(io.StringIO(download("/dashboard/audit/export/", "csv")))
    assert {(row["session_id"], row["way_in"]) for row in rows} == {("", ""), (str(of_gateway.id), "gateway")}
    tables = json.loads(download("/dashboard/evidence/", "json"))["tables"]
    assert [list(row.values())[1:] for row in tables["Gateway sessions"]] == [["Helpdesk", "agent", 1, 1]]
    assert [row["Count"] for row in tables["Summary"] if "gateway" in row["Figure"]] == [1, 1]
    assert [row["Event"] for row in tables["API keys"]] == ["API key created"]


@pytest.mark.one_database
@pytest.mark.django_db(transaction=True)
def test_the_chat_does_not_know_it(client, of_gateway):
    client.force_login(of_gateway.owner)
    routes = [route for route in PAGES if route.startswith("chat/<uuid")]

    assert str(of_gateway.id) not in client.get("/chat/").text + client.post("/chat/sessions/").text
    assert len(routes) > 10
    for route in routes:
        path = route.replace("<uuid:session_id>", str(of_gateway.id)).replace("<int:index>", "0")
        assert client.post("/" + path.replace("<int:value_id>", "1")).status_code == 404, route
    assert not async_to_sync(connects)(f"/ws/chat/{of_gateway.id}/", client.cookies.output(attrs=[], header=""))
