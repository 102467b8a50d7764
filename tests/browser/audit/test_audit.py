import json

from playwright.sync_api import expect

from tests.browser.test_accessibility import NARROW, serious_faults
from tests.server import eventually


def test_an_officer_saves_a_checkpoint_verifies_against_it_and_exports(open_browser, server):
    officer, name = open_browser(server), server.add_user("Compliance")
    officer.sign_in(name, server.password, to=f"/dashboard/audit/?actor={name}")
    page = officer.page
    outcome = page.get_by_role("form", name="Verification").get_by_role("status")

    def download(button):
        with page.expect_download() as started:
            page.get_by_role("button", name=button).click()
        return started.value.path().read_text()

    def verify_against(checkpoint):
        file = {"name": "checkpoint.json", "mimeType": "application/json", "buffer": json.dumps(checkpoint).encode()}
        page.get_by_label("Earlier checkpoint").set_input_files(file)
        page.get_by_role("button", name="Verify").click()

    checkpoint = json.loads(download("Download a checkpoint"))
    verify_against(checkpoint)
    expect(outcome).to_contain_text(f"matches the checkpoint at row {checkpoint['rows']}")
    verify_against(checkpoint | {"rows": 1_000_000})
    expect(outcome).to_contain_text("the trail was cut off")

    assert {json.loads(line)["actor"] for line in download("Export JSON Lines").splitlines()} == {name}
    page.set_viewport_size(NARROW)
    assert serious_faults(page) == []


def test_a_job_cannot_be_started_before_the_script_that_follows_it_has_loaded(open_browser, server):
    officer, held = open_browser(server), []
    officer.sign_in(server.add_user("Compliance"), server.password, to="/dashboard/queue/")
    officer.page.wait_for_load_state()
    officer.page.route("**/downloads*.js", lambda route: held.append(route))
    with officer.page.expect_request("**/downloads*.js"):
        officer.page.goto("/dashboard/audit/", wait_until="commit")
    expect(officer.button("Verify")).to_be_disabled()
    eventually(lambda: officer.page.wait_for_timeout(10) or held)[0].continue_()
    expect(officer.button("Verify")).to_be_enabled()


def test_times_and_days_are_in_the_readers_zone_and_say_so(visitor, server):
    page = visitor.page
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Pacific/Honolulu"})
    visitor.sign_in(server.add_user("Compliance"), server.password, to="/dashboard/audit/")
    expect(page.locator("time").first).to_contain_text("HST")

    page.get_by_label("From", exact=True).fill("2024-03-01")
    visitor.button("Apply").click()

    expect(page.get_by_text("Days are in Pacific/Honolulu")).to_be_visible()
