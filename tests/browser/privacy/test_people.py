import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_faults
from tests.server import camp

# Everything that the master key opens, in any column of any table.
RECOVER = """
from django.apps import apps
from sessions_app.models import ChatSession, Job, Policy
for model in apps.get_models():
    print(list(model._default_manager.values()))
for session in ChatSession.objects.exclude(wrapped_key=b""):
    print(session.title, session.load_conversation().state.to_dict())
    print([m.text for t in session.turns.all() for m in (t.message, t.reply) if m])
    print([r.message.text for r in session.renderings.all() if r.message])
print([(job.request, job.result) for job in Job.objects.all()], [p.hidden_terms for p in Policy.objects.all()])
"""


def test_one_customer_goes_from_search_to_export_to_erasure(chat, open_browser, server, provider):
    chat.ask("Odalys Vantongeren has a complaint.")
    chat.page.goto("/chat/")
    chat.ask("The customer is Odalys Wrenfield.")
    chat.ask("She is at odalys.w@example.org, and her neighbour is Tobias Ketterley.")
    session_id = chat.page.url.split("/")[-2]
    with closing(sqlite3.connect(server.data_dir / "camp.sqlite3")) as database:
        query = "SELECT wrapped_key FROM sessions_app_chatsession WHERE id = ?"
        (wrapped_key,) = database.execute(query, [session_id.replace("-", "")]).fetchone()
    officer = open_browser(server)
    officer.sign_in(server.add_user("Compliance"), server.password, to="/dashboard/queue/")
    page = officer.page

    page.get_by_role("link", name="Find a person").click()
    page.get_by_label("Name, e-mail address or phone").fill("ODALYS")
    page.get_by_label("Reason").fill("Letter from Ms Wrenfield")
    officer.button("Search").click()
    expect(page.locator(".match")).to_have_count(2)
    for value in ("Odalys Wrenfield", "odalys.w@example.org"):
        page.get_by_label(value).check()
    assert serious_faults(page) == []
    with page.expect_download() as download:
        officer.button("Export what is held").click()
    exported = download.value.path().read_text()
    assert [part in exported for part in ("Odalys Wrenfield", "Yes, in requests 1, 2", "Ketterley")] == [
        True,
        True,
        False,
    ]

    provider.pause_after(1)
    chat.ask("Write to Odalys Wrenfield again.", status="answering")
    officer.button("Preview erasure").click()
    expect(page.get_by_text("1 whole session")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("odalys.w@example.org")).to_be_checked()
    officer.button("Preview erasure").click()
    officer.button("Erase").click()
    expect(page.get_by_role("heading", name="Erasure receipt")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("Earlier exports: Access request")
    for _ in range(2):
        page.go_back()
        expect(page.get_by_role("heading", name="Find a person")).to_be_visible()
    provider.resume()
    expect(chat.turns).to_have_count(0)
    page.goto(f"/dashboard/sessions/{session_id}/")
    expect(page.get_by_role("heading", name="was erased")).to_be_visible()

    recovered = camp(server.data_dir, "shell", "-c", RECOVER).stdout.lower()
    assert [part in recovered for part in ("vantongeren", "wrenfield", "odalys.w@")] == [True, False, False]
    assert not any(wrapped_key in file.read_bytes() for file in server.data_dir.glob("camp.sqlite3*"))
    assert camp(server.data_dir, "verify_audit").returncode == 0
