from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_faults
from tests.server import Server


def test_a_reveal_waits_for_a_second_officer_and_a_limit_takes_the_page_away(
    open_browser, tmp_path, provider, provider_settings
):
    with Server(tmp_path / "data", CAMP_REQUIRE_APPROVAL="reveals", **provider_settings) as server:
        ann, admin = open_browser(server), open_browser(server)
        ann.sign_in(name := server.add_user("Support", "Compliance"), server.password)
        admin.sign_in("admin", server.password)
        ann.ask("The customer is Odalys Wrenfield.")
        ann.page.goto(f"/dashboard/sessions/{ann.page.url.split('/')[-2]}/")
        admin.page.goto("/dashboard/approvals/")

        ann.button("Reveal transcript").click()
        dialog = ann.page.get_by_role("dialog")
        dialog.get_by_label("Reason").fill("Complaint 12 & 13")
        ann.button("Reveal", dialog).click()
        expect(dialog).to_contain_text("You have now asked")
        ann.page.goto("/dashboard/approvals/")
        expect(admin.page.get_by_role("link", name="Approvals 1")).to_be_visible()
        assert serious_faults(admin.page) == []
        admin.button("Approve").click()
        ann.page.get_by_role("link", name="Open and reveal").click()
        expect(dialog.get_by_label("Reason")).to_have_value("Complaint 12 & 13")
        ann.button("Reveal", dialog).click()
        expect(ann.page.locator("main")).to_contain_text("Odalys Wrenfield")

        admin.page.goto("/admin/auth/user/")
        admin.page.get_by_role("link", name=name).click()
        admin.page.get_by_label("Oversees").select_option("some")
        admin.button("Save").click()
        expect(ann.page.locator("body")).not_to_contain_text("Odalys Wrenfield")
