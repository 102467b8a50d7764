import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions_app.core.encryption import Cipher
from sessions_app.models import Team, TeamLimit
from sessions_app.oversight.selectors import ORDERS
from tests.benchmarks.crowd import insert_crowd

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="The plans are in SQLite's dialect")

PAGES = ["", "?days=1", "?days=90&sort=-score&blocks=yes", "queue/", "alerts/"]


@pytest.fixture
def queries_for(officer, client):
    client.force_login(officer)

    def queries_for(page):
        with CaptureQueriesContext(connection) as queries:
            assert client.get("/dashboard/" + page).status_code == 200
        return [query["sql"] for query in queries]

    return queries_for


def test_more_sessions_take_no_more_queries_and_nothing_is_decrypted(queries_for, monkeypatch):
    monkeypatch.setattr(Cipher, "open_bytes", lambda *arguments: pytest.fail("Something was decrypted."))
    with_none = [len(queries_for(page)) for page in PAGES]

    insert_crowd(500)

    with_many = [queries_for(page) for page in PAGES]
    assert [len(queries) for queries in with_many] == with_none
    assert not [sql for queries in with_many for sql in queries if "sessions_app_turn" in sql]


@pytest.mark.parametrize("order", ORDERS)
def test_the_list_walks_the_index_of_its_order_whatever_the_filters(queries_for, order):
    queries = queries_for(f"?sort=-{order}&agent=officer&band=LOW&review=flagged&triggered=no&blocks=yes")
    (listing,) = (sql for sql in queries if "flagged" in sql)

    plan = str(connection.cursor().execute("EXPLAIN QUERY PLAN " + listing).fetchall())

    assert f"sessions_by_{ORDERS[order][0]}" in plan
    assert "TEMP B-TREE" not in plan


def test_a_limited_officers_lists_walk_those_indexes_too(queries_for, officer):
    TeamLimit.objects.create(pk=officer.pk).teams.add(Team.objects.create(name="Billing"))
    listings = [sql for sql in queries_for("") if 'FROM "sessions_app_chatsession"' in sql]

    plans = [str(connection.cursor().execute("EXPLAIN QUERY PLAN " + sql).fetchall()) for sql in listings]

    assert plans
    assert [
        plan for plan in plans if not re.search("review_queue|sessions_by_|estimated", plan) or "B-TREE" in plan
    ] == []
