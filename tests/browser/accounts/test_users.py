from playwright.sync_api import expect

from tests.browser.test_accessibility import NARROW, serious_faults

NEW_PASSWORD = "plum-harbour-71"


def check_look(page):
    page.set_viewport_size(NARROW)
    assert serious_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]


def test_an_admin_unlocks_a_user_and_a_new_password_closes_their_socket(visitor, open_browser, server):
    username, agent, page = server.add_user("Support"), open_browser(server), visitor.page
    for _ in range(5):
        agent.sign_in(username, "not the password")
    expect(agent.page.get_by_role("heading", name="Too many failed sign-ins")).to_be_visible()

    visitor.sign_in("admin", server.password)
    page.goto("/password/")
    check_look(page)
    page.goto("/admin/")
    tabs = page.get_by_role("navigation", name="Admin").get_by_role("link")
    expect(tabs).to_have_text(
        [
            "Policies",
            "Corrections",
            "Providers",
            "Usage",
            "Prices",
            "Teams",
            "Articles",
            "Users",
            "Alert delivery",
            "API keys",
        ]
    )
    check_look(page)
    tabs.filter(has_text="Users").click()
    page.get_by_label("By username").fill(username)
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**/?q=*")
    expect(page.get_by_role("cell", name="Locked out")).to_be_visible()
    check_look(page)
    page.get_by_role("link", name=username, exact=True).click()
    page.wait_for_url("**/change/**")
    check_look(page)
    visitor.button("Unlock").click()
    expect(page.get_by_role("status")).to_contain_text("is unlocked")

    agent.sign_in(username, server.password)
    agent.ask("Hello")
    page.get_by_role("link", name="Set a password").click()
    page.get_by_label("New password", exact=True).fill(NEW_PASSWORD)
    page.get_by_label("New password confirmation").fill(NEW_PASSWORD)
    visitor.button("Set password").click()
    expect(agent.page.get_by_text("Sign in").first).to_be_visible()
    agent.sign_in(username, NEW_PASSWORD)
    expect(agent.box).to_be_visible()
