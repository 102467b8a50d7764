import sqlite3
from contextlib import closing

from tests.receivers import SECRET, WebhookReceiver
from tests.server import Server, Visitor, eventually

PAGE = "/admin/sessions_app/recipient/"


def test_a_server_killed_in_mid_delivery_sends_it_again_under_the_same_id(tmp_path, provider_settings):
    with WebhookReceiver() as receiver:
        webhook = {"CAMP_ALERT_WEBHOOK_URL": receiver.url, "CAMP_ALERT_WEBHOOK_SECRET": SECRET}
        receiver.may_answer.clear()
        with Server(tmp_path / "data", **webhook, **provider_settings) as server:
            admin = Visitor(server.url, "admin")
            admin.post(PAGE + "test/")
            eventually(lambda: receiver.ids)
            server.process.kill()
            server.process.wait(30)
        # In place of waiting for the lease to lapse.
        with closing(sqlite3.connect(server.data_dir / "camp.sqlite3")) as database, database:
            database.execute("UPDATE sessions_app_delivery SET due_at = datetime(due_at, '-30 seconds')")
        receiver.may_answer.set()
        with server:
            eventually(lambda: "Delivered" in admin.get(PAGE).text)

    assert receiver.ids == receiver.ids[:1] * 2
    assert receiver.payloads[0]["data"]["url"] == server.url + "/dashboard/alerts/"
