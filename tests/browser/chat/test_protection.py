import re

import pytest
from playwright.sync_api import expect

from tests.browser.chat_page import WORKED_EXAMPLE, said

IDENTITY = re.compile(r"\b(Michael|Torres|Chase|Austin)\b", re.IGNORECASE)
SECRETS = re.compile(r"4872|512-?34-?7891")
# Digits count only where they stand alone, since ids, hashes and ports hold any four by chance.
IN_CLEAR = re.compile(rb"Michael|Torres|Chase|Austin|512-?34-?7891|(?<![\w.:/+=-])4872(?![\w/+=-])")
CUES = {
    r"My name is (.+)\.": "Thank you, {}.",
    r"I bank with (.+), account": "I can see that you bank with {}.",
    r"I live in (.+)\.": "There is a branch in {}.",
}


def use_what_was_given(messages):
    """Answer as a model would, with whatever name, bank and town the request holds."""
    text = "\n".join(message["content"] for message in messages if message["role"] == "user")
    sentences = [answer.format(found[1]) for cue, answer in CUES.items() if (found := re.search(cue, text))]
    return " ".join([*sentences, "How can I help?"])


def test_the_worked_example_hides_the_customer_from_the_provider_and_the_disk(chat, provider, server):
    provider.reply, provider.chunk_size = use_what_was_given, 3
    steps = []
    for text in WORKED_EXAMPLE:
        decision = chat.ask(text).locator(".decision").get_attribute("data-decision")
        steps.append((decision, float(chat.page.locator("#score").inner_text()), chat.page.inner_text("#band")))

    assert steps == [
        ("PASS", 0, "Low"),
        ("PASS", 0.6, "Low"),
        ("BLOCK", 2.96, "High"),
        ("PSEUDONYMIZE", pytest.approx(4.465, abs=0.01), "Critical"),
        ("BLOCK", 7.37, "Critical"),
    ]
    assert [len(said(request, "user", "assistant")) for request in provider.requests] == [1, 3, 5, 7, 9]
    assert "Michael Torres" in said(provider.requests[1], "user")[-1]
    for request in provider.requests[2:]:
        assert "Thank you, " in said(request, "assistant")[1]
        assert IDENTITY.findall(str(said(request, "user", "assistant"))) == []
    assert SECRETS.findall(str(provider.requests)) == []

    expect(chat.reply).to_have_text(
        "Thank you, Michael Torres. I can see that you bank with Chase. "
        "There is a branch in Austin, Texas. How can I help?"
    )
    assert SECRETS.findall("".join(chat.transcript())) == []
    expect(chat.turns.nth(2).locator(".protection mark")).to_have_text(["Michael Torres"])
    expect(chat.page.locator(".protection")).to_have_count(1)
    expect(chat.page.locator("#meter")).to_contain_text("Protected")

    # A title and a search are two more ways for a name to reach the disk.
    chat.post(f"{chat.page.url}rename/", title="Michael Torres of Austin")
    chat.page.get_by_label("Search your sessions").fill("Torres")
    expect(chat.sessions).to_contain_text(["Michael Torres of Austin"])
    files = [path for path in [*server.data_dir.rglob("*"), server.log_path] if path.is_file()]
    assert any(path.read_bytes().startswith(b"SQLite") for path in files)
    assert {path.name: found for path in files if (found := IN_CLEAR.findall(path.read_bytes()))} == {}
    assert chat.page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert chat.page.title() == "Chat · CAMP"


def test_what_the_model_saw_is_what_the_provider_received(chat, provider):
    chat.ask(WORKED_EXAMPLE[1])
    chat.ask(WORKED_EXAMPLE[2])

    for index, caption in enumerate(["Name · sent as typed", "Name · stand-in"]):
        chat.button("What the model saw", chat.turns.nth(index)).click()
        expect(chat.dialog.locator("[data-type=PERSON]").first).to_have_attribute("data-caption", caption)
        shown = chat.dialog.locator(".sent-text").all_text_contents()
        assert shown == said(provider.requests[index], "system", "user", "assistant")
        chat.page.keyboard.press("Escape")
        expect(chat.button("What the model saw", chat.turns.nth(index))).to_be_focused()


def test_each_value_is_highlighted_with_its_type_and_the_decision_is_in_plain_words(chat):
    turn = chat.ask("My name is Michael Torres and my SSN is 512-34-7891.")

    marks = turn.locator(".bubble mark").evaluate_all("marks => marks.map(m => [m.textContent, m.dataset.caption])")
    assert marks == [["Michael Torres", "Name"], ["[BLOCKED]", "Social Security number"]]
    expect(turn.locator(".decision")).to_have_text("Social Security number blocked, the rest protected")


def test_the_strict_policy_hides_the_first_name_and_stays_chosen(chat, provider):
    chat.page.get_by_label("Policy").select_option(label="Strict")
    expect(chat.page.locator("#meter")).to_contain_text("Threshold 0.0")
    turn = chat.ask(WORKED_EXAMPLE[1])

    assert IDENTITY.findall(str(provider.requests)) == []
    expect(turn.locator(".decision")).to_have_text("Details hidden from the model")
    expect(turn.locator(".protection")).to_contain_text("No detected value had been sent")
    chat.page.reload()
    expect(chat.page.locator("#policy-fixed")).to_have_text("Policy Strict")
    expect(chat.page.get_by_label("Policy")).to_have_count(0)


def test_personal_data_that_a_reply_brings_in_is_blocked_or_pointed_out(chat, provider):
    provider.reply = lambda messages: "Use the card 4111 1111 1111 1111, or write to dana.whit@example.org today."
    turn = chat.ask("Which card should I use?")

    expect(chat.reply).not_to_contain_text("4111")
    expect(turn.locator(".findings")).to_contain_text("Blocked in this reply: Card number.")
    expect(turn.locator(".findings")).to_contain_text("did not come from you: E-mail address")


def test_hostile_markup_in_a_message_a_reply_or_a_title_stays_text(chat, provider):
    hostile = '<img src="/x.png" onerror="reportError(1)"><script>reportError(2)</script>'
    markdown = "![a](/y.png) [b](javascript:reportError(3)) **bold** [help](/help)\n\n| c |\n|--:|\n| 1 |"
    provider.reply = lambda messages: f"{hostile}\n\n{markdown}"
    fetched = []
    chat.page.on("request", lambda request: fetched.append(request.url))

    turn = chat.ask(f"{hostile} **plain**")
    expect(turn.locator(".bubble")).to_have_text(f"{hostile} **plain**")
    expect(chat.reply).to_contain_text(hostile)
    expect(chat.reply.locator("strong")).to_have_text("bold")
    expect(chat.reply.get_by_role("cell")).to_have_text("1")
    expect(chat.reply.get_by_role("link", name="help")).to_have_attribute("rel", "noopener noreferrer")

    chat.button("Rename", chat.open_session).click()
    chat.dialog.get_by_label("Title").fill(hostile)
    chat.button("Save").click()
    expect(chat.page.locator("#title")).to_have_text(hostile)
    expect(chat.open_session).to_contain_text(hostile)
    chat.page.reload()
    chat.button("What the model saw").click()
    expect(chat.dialog).to_contain_text(hostile)

    expect(chat.page.locator(":is(#turns, #title, #sidebar, dialog) :is(img, script)")).to_have_count(0)
    expect(chat.page.locator("a[href^=javascript]")).to_have_count(0)
    assert [url for url in fetched if url.endswith(".png")] == []
