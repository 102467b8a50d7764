import json
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def letter(messages):
    name, address = re.search(r"name is (.+?), e-mail (\S+),", messages[1]["content"]).groups()
    return f"Dear **{name}**,\n\n- [Write to us](mailto:{address})\n- Ask [PERSON_9]\n\n| Who |\n|-|\n| `{name}` |"


def test_an_agent_sees_what_was_put_back_and_shares_one_value(chat, provider):
    page, provider.reply = chat.page, letter
    page.get_by_label("Policy").select_option(label="Support")
    expect(page.locator("#welcome")).to_contain_text("from the first message")
    expect(page.locator("#meter")).to_contain_text("Partly protected")

    turn = chat.ask("The name is Michael Torres, e-mail mt.home@gmail.com, with a salary of $84,500.")
    expect(turn.locator(".decision")).to_have_text("Some details hidden from the model")
    expect(turn.locator(".bubble mark").last).to_have_attribute("data-caption", "Salary · kept")
    expect(turn.locator(".leftovers")).to_contain_text("[PERSON_9]")
    expect(chat.reply.get_by_role("link")).to_have_attribute("href", "mailto:mt.home@gmail.com")
    expect(chat.reply.get_by_role("button")).to_have_count(3)
    other = chat.second_tab()
    assert Axe().run(page).response["violations"] == []

    chat.button("Michael Torres", chat.reply).first.press("Enter")
    stand_in = re.search(r"name is (.+?),", provider.requests[-1]["messages"][1]["content"])[1]
    expect(chat.dialog).to_contain_text(f"The model saw: {stand_in}")
    chat.button("Share and retry").dblclick()
    expect(other.turns.locator(".bubble mark").first).to_have_attribute("data-caption", "Name · shared")
    expect(chat.reply.get_by_role("button")).to_have_count(1)
    chat.expect_status("done")
    assert len(provider.requests) == 2
    assert "Michael Torres" in json.dumps(provider.requests[-1])
    assert "mt.home" not in json.dumps(provider.requests[-1])

    other.turns.locator(".bubble mark").first.click()
    other.button("Stop sharing…").click()
    expect(other.dialog).to_contain_text("cannot be recalled")
    other.button("Stop sharing").click()
    expect(other.dialog).to_be_hidden()

    chat.box.fill("Is Michael Torres eligible?")
    chat.button(re.compile("Michael Torres"), page.locator("#preview")).click()
    expect(chat.button("Share this value")).to_be_visible()
    chat.button("Close").click()
    chat.ask("Is Michael Torres eligible?")
    assert "Torres" not in json.dumps(provider.requests[-1])
