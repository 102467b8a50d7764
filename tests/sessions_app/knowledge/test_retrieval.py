import pytest

from engine.detection.patterns import _compile
from sessions_app.chat.actions import start_session
from sessions_app.chat.transcript import state_after
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.knowledge.actions import delete_article, save_article, screen_article
from sessions_app.models import Article, Policy, Team
from sessions_app.pipeline import turns
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.history import NO_REPLY
from sessions_app.privacy.forgetting import ErasureWatch

QUESTION = "What is the refund rule for a kettle?"


def add_article(team, text, public=()):
    article = Article.objects.create(team=team, title=f"{team} refunds", text=text, public_values=list(public))
    article.passages.create(title=article.title, text=text)
    return article


@pytest.fixture
def teams(agent):
    red, blue = (Team.objects.create(name=name) for name in ("Red", "Blue"))
    add_article(red, "A kettle gets a refund within a fortnight.")
    add_article(blue, "A kettle gets a refund only as a voucher.")
    agent.teams.set([red])
    return red, blue


def pages(client, session):
    sent = [client.get(f"/chat/{session.id}/turns/{turn.index}/sent/").text for turn in session.turns.all()]
    return str([state_after(session, 0), sent])


def test_no_teams_passages_reach_anothers_requests_or_pages_even_just_after_a_move(
    client, agent, teams, session, say, provider
):
    provider.reply = lambda messages: "Noted."
    client.force_login(agent)
    say(QUESTION)
    assert ["fortnight" in text for text in (str(provider.requests), pages(client, session))] == [True, True]
    assert "voucher" not in str(provider.requests) + pages(client, session)

    say(QUESTION, answer=False)
    agent.teams.set([teams[1]])
    answer_waiting_turns(session.id)
    say(QUESTION)

    after = str(provider.requests[1:]) + pages(client, session)
    assert len(provider.requests) == 3
    assert [part in after for part in ("fortnight", "Red refunds", "voucher")] == [False, False, True]


def test_passages_are_screened_scored_and_in_the_ledger_apart_from_public_values(teams, session, say, provider):
    text = "For a toaster refund ask Michael Torres in Austin, Texas on 415-555-0132, or write to help@example.org."
    add_article(teams[0], text, public=["help@example.org"])

    turn = say("Who handles a toaster?")

    sent = provider.requests[0]["messages"][-1]["content"]
    assert (turn.decision, set(turn.types)) == ("PSEUDONYMIZE", {"PERSON", "LOCATION", "PHONE_NUMBER"})
    assert [part in sent for part in ("help@example.org", "Torres", "555-0132")] == [True, False, False]
    assert session.requests.get().messages()[-1].text == sent


def test_a_reply_that_quotes_a_passage_is_not_sent_again_after_a_move(agent, teams, say, provider):
    say(QUESTION)
    say("Thanks")
    agent.teams.set([teams[1]])
    say("Thanks again")

    assert ["fortnight" in str(request) for request in provider.requests] == [True, True, False]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_nor_is_a_reply_that_repeats_that_reply(agent, teams, say, provider, is_deleted):
    provider.reply = lambda messages: "Within a fortnight."
    say(QUESTION)
    assert say("Say that again").article_ids == []
    if is_deleted:
        teams[0].articles.all().delete()
    agent.teams.set([teams[1]])
    say("Thanks")

    replies = [message["content"] for message in provider.requests[-1]["messages"] if message["role"] == "assistant"]
    assert replies == [NO_REPLY.text] * 2


def test_a_value_stays_hidden_in_a_passage_that_lacks_its_heading(agent, teams, say, provider):
    rows = "\n".join(f"{'toaster' if number == 59 else 'lamp'} repairs,{84500 + number}" for number in range(60))
    save_article(None, teams[0], screen_article("Pay", f"Desk,Salary\n{rows}"))

    say("Who handles a toaster?", to=start_session(agent, Policy.objects.get(name="Strict")))

    sent = provider.requests[0]["messages"][-1]["content"]
    assert [part in sent for part in ("Desk", "repairs,[SALARY_", "845")] == [False, True, False]


@pytest.mark.parametrize("value", ["(qq) +zz [1]", "qq\nzz", "ñqq é", "qq" + " z" * 244], ids=lambda value: value[:12])
def test_a_value_detected_on_saving_is_hidden_whatever_its_characters(agent, teams, say, provider, value):
    add_article(teams[0], f"For a toaster see {value} today.").passages.update(detected={value: "CONFIDENTIAL_DATA"})

    say("Who handles a toaster?", to=start_session(agent, Policy.objects.get(name="Strict")))

    assert provider.requests[0]["messages"][-1]["content"].endswith("see [CONFIDENTIAL_DATA_1] today.")


def test_a_value_that_was_ticked_on_saving_goes_as_it_stands(agent, teams, say, provider):
    screened = screen_article("Repairs", "For a toaster write to help@example.org or jo@example.net.")
    save_article(None, teams[0], screened, public=["help@example.org"])

    turn = say("Who handles a toaster?", to=start_session(agent, Policy.objects.get(name="Strict")))

    assert turn.types == {"EMAIL_ADDRESS": 1}
    assert [part in str(provider.requests) for part in ("help@example.org", "jo@example.net")] == [True, False]


def test_a_public_value_in_a_reply_is_no_finding(teams, say, provider):
    add_article(teams[0], "For a toaster write to help@example.org.", public=["help@example.org"])
    provider.reply = lambda messages: "Write to help@example.org or to jo@example.net."

    assert say("Who handles a toaster?").findings == {"EMAIL_ADDRESS": 1}


def test_a_blocked_value_that_is_recognised_later_leaves_the_stored_passages(teams, session, say):
    add_article(teams[0], "For a toaster quote 512347891.")
    assert "512347891" in say("Who handles a toaster?").passages.text

    say("Her SSN is 512-34-7891.")

    assert "512347891" not in session.turns.first().passages.text


def test_words_that_name_no_subject_bring_no_passage(teams, say):
    add_article(teams[0], "Ask the customer to attach a file, and write a reply.")

    turn = say(with_attachments("A customer asks about this. Write a reply.", [Attachment("note.txt", "It is late.")]))

    assert turn.article_ids == []


def test_a_turn_says_whether_its_passages_held_details(agent, teams, session, say):
    add_article(teams[0], "For a toaster write to jo@example.net.")
    add_article(teams[0], "For a lamp write to help@example.org.", public=["help@example.org"])
    say("Who handles a toaster?")
    say("And a lamp?")

    assert [turn["source_types"] for turn in state_after(session, 0)["turns"]] == [["E-mail address"], []]
    agent.teams.clear()
    assert state_after(session, 0)["turns"][0]["source_types"] == []


def test_a_retry_sends_and_scores_an_article_as_it_stands_now(teams, session, say, provider):
    say(QUESTION)
    teams[0].articles.get().passages.update(text="For a kettle refund ask Michael Torres within a week.")

    turns.retry_reply(session, 0)
    answer_waiting_turns(session.id)

    sent = provider.requests[1]["messages"][-1]["content"]
    assert ("within a week" in sent, "fortnight" in sent) == (True, False)
    session.refresh_from_db()
    assert (session.turns.get().types, session.score) == ({"PERSON": 1}, 0.6)
    assert "fortnight" in session.requests.get(number=1).messages()[-1].text


def test_an_articles_value_is_not_put_down_to_the_policy_and_leaves_the_caches_with_it(agent, teams, session, say):
    article = save_article(None, teams[0], screen_article("Toasters", "For a toaster, ask Agnes Whitlock."))
    say("Who do I ask about a toaster?")
    session.refresh_from_db()
    found_by = {value.value: value.recognizer for value in session.load_conversation().state.registry.values.values()}
    assert found_by["Agnes Whitlock"] == "screening of an article"

    watch = ErasureWatch()
    watch.look(0)
    say("And a second toaster?")
    assert _compile.cache_info().currsize
    delete_article(agent, article)
    watch.look(5)
    assert not _compile.cache_info().currsize
