from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_faults

ARTICLE = (
    b"A leaking kettle is replaced. Write to help@example.org or jo@example.net. "
    b"Test card: 4111 1111 1111 1111. <b>*Free*</b>"
)


def test_an_admin_adds_an_article_and_a_reply_draws_on_it(visitor, open_browser, server, provider):
    username, agent, page = server.add_user("Support"), open_browser(server), visitor.page
    visitor.sign_in("admin", server.password, to="/admin/sessions_app/team/add/")
    page.get_by_label("Name").fill("Kitchen")
    page.get_by_label(username, exact=True).check()
    visitor.button("Save").click()

    page.get_by_role("navigation", name="Admin").get_by_role("link", name="Articles").click()
    page.get_by_role("link", name="Add article").click()
    page.get_by_label("Team").select_option(label="Kitchen")
    page.get_by_label("Or a file").set_input_files({"name": "Kettles.md", "mimeType": "text/plain", "buffer": ARTICLE})
    visitor.button("Save").click()
    expect(page.get_by_text("looks like personal data")).to_be_visible()
    assert serious_faults(page) == []
    public, other = (page.get_by_label(f"{address} (") for address in ("help@example.org", "jo@example.net"))
    assert public.bounding_box()["x"] == other.bounding_box()["x"]
    public.check()
    visitor.button("Save").click()
    expect(page.get_by_role("link", name="Kettles")).to_be_visible()
    expect(page.locator("time[title]").first).to_be_visible()

    agent.sign_in(username, server.password)
    turn = agent.ask("What do we do about a leaking kettle?")
    expect(turn.locator(".scored")).to_contain_text("E-mail address")
    with agent.page.expect_popup() as opened:
        turn.get_by_role("link", name="Kettles").click()

    expect(opened.value.get_by_role("main")).to_contain_text("Test card: [BLOCKED]. <b>*Free*</b>")
    expect(opened.value.locator("time[title]")).to_be_visible()
    assert serious_faults(opened.value) == []
    sent = str(provider.requests)
    assert [part in sent for part in ("is replaced", "help@example.org", "4111")] == [True, True, False]
