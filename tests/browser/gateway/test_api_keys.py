import requests
from playwright.sync_api import expect

from tests.browser.accounts.test_users import check_look


def test_an_admin_makes_a_key_sees_it_once_and_revokes_it(visitor, server):
    page, username = visitor.page, server.add_user("Support")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.sign_in("admin", server.password, to="/admin/sessions_app/apikey/")
    page.get_by_role("link", name="Add API key").click()
    page.get_by_label("User", exact=True).select_option(label=username)
    page.get_by_label("Name").fill("Open WebUI")
    page.get_by_role("button", name="Make the key").dblclick()
    page.wait_for_url("**/apikey/")
    page.get_by_role("button", name="Copy the key").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    secret = page.evaluate("navigator.clipboard.readText()")
    check_look(page)

    def status():
        headers = {"Authorization": f"Bearer {secret}"}
        return requests.get(server.url + "/v1/models", headers=headers, timeout=30).status_code

    page.reload()
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name=username, exact=True))
    expect(row).to_contain_text("Active")
    assert secret not in page.content()
    assert status() == 200
    row.get_by_role("link", name="Revoke").click()
    page.get_by_role("button", name="Revoke").click()
    expect(row).to_contain_text("Revoked")
    assert status() == 401
