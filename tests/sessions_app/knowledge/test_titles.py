import pytest

from sessions_app.knowledge.selectors import best_passages
from sessions_app.models import Team

TITLES = ["Top up", "Call back policy", "How to move", "Who we are", "Show more", "How to get a refund", "Put on hold"]


@pytest.fixture
def titles_for(agent):
    team = agent.teams.create(name="Desk")
    other = Team.objects.create(name="Other")
    for owner, title in [*((team, title) for title in TITLES), (other, "Top up")]:
        owner.articles.create(title=title, text="Use the portal.").passages.create(title=title, text="Use the portal.")
    return lambda question: [passage.article.title for passage in best_passages(agent, question)]


@pytest.mark.parametrize(
    ("question", "titles"),
    [
        ("How do I top up?", ["Top up"]),
        ("TOP-UP failed", ["Top up"]),
        ("Can she top it up herself?", ["Top up"]),
        ("Are topups free?", ["Top up"]),
        ("Please call the customer back", ["Call back policy"]),
        ("He wants a callback", ["Call back policy"]),
        ("They will move in May", ["How to move"]),
        ("Tell her who we are", ["Who we are"]),
        ("Refund the top up", ["Top up", "How to get a refund"]),
        ("How to get there?", []),
        ("We are back, and the site is up", []),
        ("Thanks, more later", []),
    ],
)
def test_a_title_in_common_words_is_found_by_its_phrase(titles_for, question, titles):
    assert titles_for(question) == titles
