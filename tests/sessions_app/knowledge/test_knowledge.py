import pytest
from django.core.management import call_command
from django.db import connection

from sessions_app.accounts.actions import create_user
from sessions_app.accounts.teams import save_team
from sessions_app.knowledge.actions import delete_article, save_article, screen_article
from sessions_app.knowledge.selectors import best_passages
from sessions_app.models import Passage, Team
from sessions_app.privacy.erasure import erase_person
from sessions_app.privacy.selectors import articles_holding

pytestmark = pytest.mark.one_database


@pytest.fixture
def team(agent):
    return agent.teams.create(name="Billing")


def write(team, title, text, into=None):
    return save_article(None, team, screen_article(title, text), into=into)


def found(user, question):
    return [passage.article.title for passage in best_passages(user, question)]


def test_neither_team_gets_the_others_passages_or_pages_even_just_after_a_move(agent, team, client):
    other = create_user("other", "password", ["Support"])
    claims = other.teams.create(name="Claims")
    ours = write(team, "Ours", "A refund takes a week.")
    # More and better matches than fit, so that filtering after the limit would leave the agent none.
    theirs, *_ = [write(claims, "Theirs", "Refund refund refund.") for _ in range(4)]
    client.force_login(agent)

    def pages():
        return [client.get(article.get_absolute_url()).status_code for article in (ours, theirs)]

    assert (found(agent, "refund"), found(other, "refund"), pages()) == (["Ours"], ["Theirs"] * 3, [200, 404])
    save_team(other, team, [])
    assert (found(agent, "refund"), pages()) == ([], [404, 404])
    save_team(other, claims, [agent])
    assert (found(agent, "refund"), found(other, "refund"), pages()) == (["Theirs"] * 3, [], [404, 200])


def test_passages_are_found_by_stem_and_title_and_the_best_comes_first(agent, team):
    write(team, "Delivery", "A damaged parcel is replaced.")
    write(team, "Money back", "We refund/credit damaged parcels within a week.")
    write(team, "Routers", "Hold the button if you need help, and it shows ERR-402.")

    assert found(agent, "Are damaged parcels refunded?") == ["Money back", "Delivery"]
    assert found(agent, "my ROUTER") == found(agent, "402") == ["Routers"]
    assert found(agent, "Hello, I need help with it, and thanks") == found(agent, "zebra") == found(agent, "") == []


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "question",
    [
        '"refund',
        "NOT refund",
        "-refund",
        "title: refund* NEAR(",
        "it's 100% refund & !(x) \\ %s",
        "refund\0\ud800 退款",
        pytest.param(" ".join(f"word{number}" for number in range(5000)) + " refund?", id="long"),
    ],
)
def test_a_question_is_never_search_syntax(agent, team, question):
    write(team, "Money", "A refund takes a week.")
    write(team, "Other", "Parcels go by road.")

    assert found(agent, question) == ["Money"]


def test_a_user_without_articles_costs_one_query(agent, django_assert_num_queries):
    write(Team.objects.create(name="Claims"), "Money", "A refund takes a week.")
    with django_assert_num_queries(1):
        assert best_passages(agent, "refund") == []


def test_passages_hold_the_whole_text_and_split_no_value(team):
    text = "".join(f"{'step ' * count}call (512) 555-0147 " for count in range(40)) + "x" * 1500
    passages = [passage.text for passage in write(team, "Steps", text).passages.order_by("pk")]

    assert max(map(len, passages)) <= Passage.LONGEST
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert sum(passage.count("(512) 555-0147") for passage in passages) == 40


@pytest.mark.both_databases
def test_edited_and_deleted_words_leave_the_index(agent, team):
    article = write(team, "Animals", "The zebra.")
    write(team, "Animals", "The quokka.", article)
    assert (found(agent, "zebra"), found(agent, "quokka")) == ([], ["Animals"])

    delete_article(agent, article)
    assert not Passage.objects.exists()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            index = b"".join(row[0] for row in cursor.execute("SELECT block FROM passage_search_data").fetchall())
        assert b"zebra" not in index
        assert b"quokka" not in index


def test_a_person_is_found_in_articles_in_any_format(team):
    text = "Ask TORRES, Michael J. at mike.t@example.org. His phone is (512) 555-0147. Ann runs the depot in Lee."
    article = write(team, "Escalation", text)

    for query in ("michael torres", "Mike.T@example.org", "+1 512 555 0147", "555-0147"):
        assert articles_holding(query) == [article], query
    for query in ("Ann Lee", "t@example.org", "mike.t@example.or", "212 555 0147"):
        assert articles_holding(query) == [], query
    assert articles_holding("Jo Park", ["512.555.0147"]) == [article]


def test_the_search_preview_receipt_and_command_say_that_articles_remain(team, officer, client, capsys):
    article = write(team, "Escalation", "Write to mike@example.org.")
    asked = {"query": "mike@example.org", "reason": "A request"}
    remains = f"for an admin to edit or delete: article {article.pk}."
    client.force_login(officer)

    assert "Escalation" in client.post("/dashboard/people/", asked).text
    assert remains in client.post("/dashboard/people/preview/", asked).text
    assert remains in client.get(f"/dashboard/receipts/{erase_person(officer, [], {}, **asked).number}/").text
    call_command("erase", asked["query"], reason="A request", yes=True)
    assert f"Article {article.pk} of team Billing holds it" in capsys.readouterr().out
