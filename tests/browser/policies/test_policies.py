from playwright.sync_api import expect

from tests.browser.chat_page import said
from tests.browser.test_accessibility import NARROW, serious_faults

MESSAGE = "Michael Torres is QZ-204881, and his SSN is 512-34-7891."


def test_an_edit_shows_in_try_it_then_in_an_open_chat_and_is_rolled_back(chat, open_browser, server, provider):
    admin = open_browser(server)
    admin.sign_in(server.add_user("Admin"), server.password, to="/admin/sessions_app/policy/add/")
    page = admin.page
    summary = page.get_by_label("Summary")
    expect(summary).to_contain_text("Names: hidden from the first message")
    page.get_by_label("When hidden: Town").select_option("Blocked")
    expect(page.get_by_label("When hidden: State or country")).to_have_value("blocked")
    page.get_by_label("When hidden: Name").select_option("Never")
    expect(page.get_by_label("How: Name")).to_be_hidden()
    expect(summary).to_contain_text("Names: never hidden")
    admin.button("Add a pattern").click()
    page.get_by_label("Type", exact=True).fill("BADGE")
    expect(page.get_by_label("When hidden: Badge")).to_have_value("first")
    page.get_by_label("When hidden: Badge").select_option("Blocked")
    page.get_by_label("Type", exact=True).clear()
    page.get_by_label("Type", exact=True).press_sequentially("AGENT")
    expect(page.get_by_label("When hidden: Agent")).to_have_value("blocked")
    expect(page.get_by_label("When hidden: Badge")).to_have_count(0)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="The paper's method").click()
    expect(summary).to_contain_text("Names: hidden once triggered")
    page.get_by_label("Name", exact=True).fill("People team")
    page.get_by_label("Threshold", exact=True).fill("9")
    admin.button("Save").click()
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    chat.page.reload()
    chat.page.get_by_label("Policy").select_option(label="People team")
    chat.ask("I write about Michael Torres.")
    assert said(provider.requests[-1], "user") == ["I write about Michael Torres."]

    page.get_by_label("Conversation").fill(MESSAGE)
    sent = page.locator("#tried .said").last
    expect(sent).to_contain_text("Michael Torres is QZ-204881, and his SSN is [BLOCKED].")
    admin.button("Add a pattern").click()
    page.get_by_label("Type", exact=True).fill("EMPLOYEE_ID")
    page.get_by_label("Regular expression").fill("(QZ")
    expect(page.locator("#tried")).to_contain_text("not valid RE2")
    page.get_by_label("Regular expression").fill(r"\bQZ-\d{6}\b")
    expect(page.locator("#tried [data-type=EMPLOYEE_ID]").first).to_have_text("QZ-204881")
    expect(page.get_by_label("Weight: Employee id")).to_have_value("0.3")
    expect(page.get_by_label("When hidden: Employee id")).to_have_value("triggered")
    page.get_by_label("Threshold", exact=True).fill("0.5")
    expect(sent).not_to_contain_text("Torres")
    page.get_by_label("Redaction: Social Security number").fill("[SSN withheld]")
    expect(sent).to_contain_text("is [EMPLOYEE_ID_1], and his SSN is [SSN withheld].")
    file = {"name": "terms.csv", "mimeType": "text/csv", "buffer": "Term\r\nProject Éclair\r\n".encode("utf-16")}
    page.get_by_label("Add from a file").first.set_input_files(file)
    expect(page.get_by_label("Terms always hidden")).to_have_value("Project Éclair")

    admin.button("Replay").click()
    expect(page.locator("#replayed")).to_have_text(
        "1 session. Current: 0% triggered, 1 value in clear. Draft: 100% triggered, 0 values in clear."
    )
    expect(page.locator("#curve .chart")).to_contain_text("Draft 0.5")
    assert serious_faults(page) == []
    assert len(provider.requests) == 1
    expect(page.locator("#stale")).to_be_hidden()
    page.get_by_label("Alpha").fill("0.4")
    expect(page.locator("#stale")).to_be_visible()

    admin.button("Save").click()
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    chat.ask(MESSAGE)
    assert said(provider.requests[-1], "user")[-1].endswith("is [EMPLOYEE_ID_1], and his SSN is [SSN withheld].")
    assert "Torres" not in str(provider.requests[-1])
    page.set_viewport_size(NARROW)
    assert page.locator("html").evaluate("node => node.scrollWidth - node.clientWidth") == 0

    page.get_by_role("link", name="Versions").click()
    expect(page.locator("#version-2")).to_contain_text("[SSN withheld]")
    assert "Éclair" not in page.content()
    assert serious_faults(page) == []
    page.get_by_role("link", name="Roll back to this").click()
    expect(page.get_by_role("alert")).to_contain_text("Project Éclair")
    assert serious_faults(page) == []
    admin.button("Roll back to version 1").click()
    expect(page.get_by_label("Threshold", exact=True)).to_have_value("9.0")
    chat.ask("Michael Torres also has QZ-777001 and SSN 219-09-9999.")
    assert said(provider.requests[-1], "user")[-1].endswith("-777001 and SSN [BLOCKED].")
    assert "Torres" not in str(provider.requests[-1])


def test_test_connection_says_what_is_wrong(visitor, server, provider):
    visitor.sign_in(server.add_user("Admin"), server.password, to="/admin/sessions_app/connection/add/")
    page = visitor.page
    for label, value in {"Name": "Ours", "Model": "large", "Base URL": provider.base_url, "API key": "key"}.items():
        page.get_by_label(label).fill(value)
    visitor.button("Save").click()

    for fault, model, words in [(401, "a", "API key"), ("redirect", "b", "does not follow"), (None, "c", "It works")]:
        if fault:
            provider.fail_next(fault)
        page.get_by_label("Model").fill(model)
        expect(page.locator("#outcome")).to_be_hidden()
        visitor.button("Test connection").click()
        expect(page.locator("#outcome")).to_contain_text(words)
        expect(page.locator("#outcome")).to_be_visible()
    assert [request["model"] for request in provider.requests] == ["a", "b", "c"]
    assert serious_faults(page) == []
