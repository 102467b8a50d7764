import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.chat_page import Wire, said
from tests.chat_socket import ChatSocket

LONG_REPLY = "The first part of the answer is here. " + "There is a good deal more to say about it. " * 12 + "The end."


@pytest.fixture
def slow_provider(provider):
    provider.reply = lambda messages: LONG_REPLY
    provider.pause_after(40)
    return provider


def start_reply(chat):
    chat.ask("Tell me everything.", status="answering")
    expect(chat.reply).to_contain_text("The first part")


def expect_the_whole_reply_once(chat, provider):
    chat.expect_status("done")
    expect(chat.turns.locator(".reply")).to_have_text([LONG_REPLY])
    assert len(provider.requests) == 1


def test_the_box_is_ready_and_only_a_plain_enter_sends(chat, provider):
    expect(chat.box).to_be_focused()
    chat.page.keyboard.press("Enter")
    chat.page.keyboard.type("one")
    chat.page.keyboard.press("Shift+Enter")
    chat.page.keyboard.type("two")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(chat.box).to_have_value("one\ntwo")

    chat.page.keyboard.press("Enter")
    chat.expect_status("done")
    assert [said(request, "user") for request in provider.requests] == [["one\ntwo"]]
    expect(chat.box).to_have_value("")
    expect(chat.box).to_be_focused()


def test_messages_sent_in_a_rush_keep_their_order(chat, provider):
    for text in ["first", "second", "third"]:
        chat.send(text)

    expect(chat.turns.locator(".reply")).to_have_text(["You said: first", "You said: second", "You said: third"])
    chat.expect_status("done")
    expect(chat.button("Retry")).to_have_count(1)
    expect(chat.pending).to_have_count(0)


def test_a_reload_and_a_second_tab_in_mid_reply_end_with_the_same_transcript(chat, slow_provider):
    start_reply(chat)
    other = chat.second_tab()
    chat.page.reload()
    for tab in (chat, other):
        tab.expect_status("answering")
    slow_provider.resume()

    for tab in (chat, other):
        expect_the_whole_reply_once(tab, slow_provider)
    assert chat.transcript() == other.transcript()


def test_a_socket_dropped_in_mid_reply_catches_up(chat, slow_provider):
    wire = Wire(chat.page)
    # As is any news that comes before the server has read a socket's first frame.
    wire.changes = {"packed": False}
    start_reply(chat)
    other = chat.second_tab()
    wire.cut()
    expect(chat.page.get_by_text("Connection lost")).to_be_visible()
    slow_provider.resume()
    other.expect_status("done")
    wire.mend()

    expect_the_whole_reply_once(chat, slow_provider)
    expect(chat.page.get_by_text("Connection lost")).to_be_hidden()
    assert chat.transcript() == other.transcript()


def test_a_silent_connection_is_replaced_and_an_unconfirmed_message_makes_one_turn(chat, provider):
    chat.page.clock.install()
    wire = Wire(chat.page)
    chat.ask("first")
    other = chat.second_tab()
    wire.loses_incoming = True
    chat.send("second")
    expect(other.reply).to_have_text("You said: second")
    expect(chat.pending).to_contain_text("second")

    chat.page.clock.run_for(20_100)
    expect(chat.page.get_by_text("Connection lost")).to_be_visible()
    wire.mend()
    chat.page.clock.run_for(20_100)

    expect(chat.turns.locator(".bubble")).to_have_text(["first", "second"])
    expect(chat.pending).to_have_count(0)
    ids = [frame["id"] for frame in wire.sent if frame.get("text") == "second"]
    assert len(ids) > len(set(ids)) == 1
    assert len(provider.requests) == 2


def test_a_delayed_message_waits_and_one_given_back_and_sent_again_makes_one_turn(chat, provider):
    wire = Wire(chat.page)
    chat.ask("first")
    wire.loses_incoming = True
    chat.send("second")
    expect(chat.pending).to_contain_text("second")
    client_id = next(frame["id"] for frame in wire.sent if frame.get("text") == "second")

    wire.deliver(type="refused", id=client_id, message="A copy was refused.")
    expect(chat.box).to_have_value("second")
    chat.box.press("Enter")
    wire.deliver(type="delayed", id=client_id)
    expect(chat.problem).to_contain_text("keeps trying")
    wire.cut()
    wire.mend()

    expect(chat.reply).to_have_text("You said: second")
    expect(chat.problem).to_be_hidden()
    expect(chat.pending).to_have_count(0)
    assert len(provider.requests) == 2


def test_a_message_written_offline_waits_and_warns_before_leaving(chat):
    wire = Wire(chat.page)
    chat.ask("first")
    wire.cut()
    chat.send("second")
    with chat.page.expect_event("dialog") as warning:
        chat.page.evaluate("setTimeout(() => location.reload())")
    assert warning.value.type == "beforeunload"
    warning.value.dismiss()

    wire.mend()
    expect(chat.reply).to_have_text("You said: second")


def test_stop_keeps_the_reply_so_far_and_hangs_up_on_the_provider(chat, slow_provider):
    start_reply(chat)
    chat.button("Stop").click()

    chat.expect_status("stopped")
    expect(chat.reply).to_contain_text("The first part")
    expect(chat.reply).not_to_contain_text("The end.")
    expect(chat.button("Stop")).to_be_hidden()
    assert slow_provider.disconnected.wait(10)


def test_retry_after_a_failure_makes_no_second_turn(chat, provider):
    provider.fail_next(429)
    turn = chat.ask("Are you there?", status="failed")
    expect(turn.locator(".failure")).to_be_visible()
    chat.button("Retry").click()

    chat.expect_status("done")
    expect(chat.turns.locator(".reply")).to_have_text(["You said: Are you there?"])
    expect(turn.locator(".failure")).to_have_count(0)
    assert [said(request, "user", "assistant") for request in provider.requests] == [["Are you there?"]] * 2
    chat.button("What the model saw").click()
    expect(chat.dialog.locator("h3")).to_contain_text(["Try 1 of 2", "Try 2 of 2"])


MARKDOWN = """Dear **{name}**, see [the form](https://example.com/f?a=1&b=2).

3. Print it
   - in `black`
4. Sign it

| Item | Sum |
|---|---|
| Kettle | <b>20 |

```sh
echo [one two]
  done
```

[Your name], for [PERSON_9]"""
PLAIN = """Dear Michael Torres, see the form (https://example.com/f?a=1&b=2).

3. Print it
   - in black
4. Sign it

Item | Sum
Kettle | <b>20

echo [one two]
  done

[Your name], for [PERSON_9]"""
NOTE_PASTES = """addEventListener("paste", (event) => {
  window.pasted = ["text/plain", "text/html"].map((type) => event.clipboardData.getData(type));
  event.preventDefault();
})"""


def test_copy_gives_clean_html_and_text_and_warns_of_placeholders(chat, provider):
    def pasted():
        chat.box.press("ControlOrMeta+v")
        return chat.page.evaluate("pasted")

    chat.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    chat.page.evaluate(NOTE_PASTES)
    chat.page.get_by_label("Policy").select_option(label="Strict")
    provider.reply = lambda messages: MARKDOWN.format(name=messages[-1]["content"].removeprefix("My name is "))
    chat.ask("My name is Michael Torres")
    expect(chat.reply.locator(".restored")).to_have_text("Michael Torres")

    for set_up in ("", "delete Navigator.prototype.clipboard"):
        chat.page.evaluate(set_up)
        chat.page.locator("[data-action=copy]").click()
        expect(chat.problem).to_contain_text("before you send it: [PERSON_9]; [Your name]")
        text, html = pasted()
        assert text == PLAIN
        assert "<strong>Michael Torres</strong>" in html
        assert '<ol start="3">' in html
        assert not re.search("<mark|<button|<svg|class=|data-|title=|Copy|<b>", html)

        chat.page.locator("[data-action=copyCode]").click()
        expect(chat.problem).to_be_hidden()
        assert pasted() == ["echo [one two]\n  done", ""]

    chat.reply.select_text()
    chat.page.keyboard.press("ControlOrMeta+c")
    assert pasted() == [text, html]
    chat.reply.get_by_text("Sign it").click(click_count=3)
    chat.page.keyboard.press("ControlOrMeta+c")
    assert pasted()[0] == "4. Sign it"


def test_a_removed_message_leaves_later_requests_but_not_the_score(chat, provider):
    turn = chat.ask("My name is Michael Torres.")
    chat.button("Remove", turn).click()
    chat.button("Remove", chat.dialog).click()
    expect(turn).to_contain_text("Removed from later requests")
    chat.ask("Let us start again.")

    assert said(provider.requests[-1], "user", "assistant") == ["Let us start again."]
    expect(chat.page.locator("#score")).to_have_text("0.60")


def test_editing_replaces_a_message_and_gives_back_the_draft(chat, provider):
    turn = chat.ask("The parcel is late.")
    chat.box.fill("half a thought")
    chat.button("Edit", turn).click()
    expect(chat.box).to_have_value("The parcel is late.")
    chat.box.press("Escape")
    expect(chat.box).to_have_value("half a thought")

    chat.button("Edit", turn).click()
    chat.ask("The parcel is lost.")
    expect(turn).to_contain_text("Removed from later requests")
    assert said(provider.requests[-1], "user", "assistant") == ["The parcel is lost."]
    expect(chat.box).to_have_value("half a thought")


def test_the_length_limit_counts_characters_and_keeps_the_draft(chat, provider):
    at_the_limit = "🙂 " + "the same " * 5_555 + "end"
    assert len(at_the_limit) == 50_000
    chat.send(at_the_limit + ".")
    expect(chat.problem).to_contain_text("50,001 characters, and the limit is 50,000")
    assert chat.box.input_value() == at_the_limit + "."
    assert provider.requests == []

    chat.send(at_the_limit)
    expect(chat.turns).to_have_count(1)
    expect(chat.problem).to_be_hidden()
    expect(chat.button("Stop")).to_be_hidden()


def test_messages_past_the_rate_limit_come_back_to_the_box_in_order(newcomer, server):
    chat = newcomer
    cookies = {cookie["name"]: cookie["value"] for cookie in chat.page.context.cookies()}
    # The page sends one message at a time, and on a busy machine sixty would take it more than the minute.
    with ChatSocket(SimpleNamespace(url=server.url, cookies=cookies), chat.post("/chat/new/").json()["id"]) as other:
        earlier = [other.submit(f"note {number}") for number in range(1, 58)]
        assert {other.finished(client_id)["status"] for client_id in earlier} == {"done"}
        chat.box.evaluate(
            """box => {
              for (let number = 58; number <= 62; number++) {
                box.value = `note ${number}`;
                box.form.requestSubmit();
              }
              box.value = "still typing";
            }"""
        )

        expect(chat.problem).to_contain_text("minute")
        expect(chat.box).to_have_value("note 61\n\nnote 62\n\nstill typing")
        expect(chat.turns.locator(".reply")).to_have_text([f"You said: note {number}" for number in (58, 59, 60)])
        expect(chat.button("Stop")).to_be_hidden()


def test_the_page_follows_a_reply_only_from_the_bottom(chat, provider):
    provider.reply = lambda messages: "\n\n".join(f"Here is paragraph {number}." for number in range(80))
    provider.chunk_size = 100
    provider.pause_after(12)
    chat.send("Go on at length.")
    expect(chat.reply).to_contain_text("paragraph 30.")
    expect(chat.turns.locator(".working")).to_be_in_viewport()

    chat.page.get_by_role("region", name="Conversation").press("Home")
    expect(chat.turns.locator(".bubble")).to_be_in_viewport()
    provider.resume()
    chat.expect_status("done")
    expect(chat.turns.locator(".bubble")).to_be_in_viewport()

    chat.button("Jump to latest").click()
    expect(chat.button("Copy")).to_be_in_viewport()


def test_a_message_stopped_in_the_queue_never_goes_out(chat, provider):
    provider.pause_after(2)
    chat.ask("Where is the parcel?", status="answering")
    queued = chat.ask("And the kettle?", status="waiting")
    chat.button("Stop").click()
    expect(queued.locator(".decision")).to_have_text("Not sent to the model")

    provider.resume()
    chat.ask("Any news?")
    assert "And the kettle?" not in said(provider.requests[-1], "user")


def test_a_reply_stays_through_a_failed_retry_and_can_be_paged_back_to(chat, provider):
    chat.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    provider.reply = lambda messages: "The first answer."
    turn = chat.ask("Hello")
    provider.reply = lambda messages: "The second answer."
    provider.fail_next(503)

    chat.button("Retry").click()
    expect(turn).to_contain_text("The earlier reply stays")
    expect(turn.locator(".reply")).to_have_text("The first answer.")

    chat.button("Retry").click()
    expect(turn.locator(".reply")).to_have_text("The second answer.")
    expect(turn).to_contain_text("The conversation goes on from this attempt")
    chat.button("Previous attempt").press("Enter")
    expect(turn.locator(".reply")).to_have_text("The first answer.")
    expect(turn.locator(".attempts")).to_have_text("Attempt 1 of 2The conversation goes on from attempt 2")
    expect(chat.button("Previous attempt")).to_be_focused()
    chat.button("Copy").click()
    expect(chat.button("Copied")).to_be_visible()
    chat.box.press("ControlOrMeta+v")
    expect(chat.box).to_have_value("The first answer.")
