import os
import signal
from datetime import timedelta

import pytest
import requests
from django.db.models import F
from prometheus_client.parser import text_string_to_metric_families

from sessions_app.models import Turn
from tests.server import eventually
from tests.services import Cluster, missing_servers

TOKEN = {"Authorization": "Bearer scraper"}
WORKERS = ["screen_workers", "answer_workers", "jobs_workers", "detector", "scheduler"]


def samples(text):
    families = text_string_to_metric_families(text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_metrics_need_the_token(client, settings, db):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.CAMP_METRICS_TOKEN = "scraper"
    for header in ("", "Bearer ", "Bearer scrape", "Bearer é", "Basic scraper"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401
    assert client.get("/metrics", headers=TOKEN).status_code == 200


def test_metrics_hold_counts_types_and_timings(client, settings, say):
    settings.CAMP_METRICS_TOKEN = "scraper"
    say("My name is Michael Torres.")
    say("My SSN is 512-34-7891.", answer=False)
    Turn.objects.update(created_at=F("created_at") - timedelta(seconds=100))

    text = client.get("/metrics", headers=TOKEN).text
    found = samples(text)

    assert found["camp_messages_total", "PASS"] == found["camp_messages_total", "BLOCK"] == 1
    assert found["camp_values_detected_total", "US_SSN"] == found["camp_values_sent_in_clear_total", "PERSON"] == 1
    assert found["camp_unfinished_turns", "waiting"] == found["camp_recent_turns", "done"] == 1
    assert found["camp_recent_turns", "failed"] == found["camp_open_alerts", "last_check"] == 0
    assert 100 <= found["camp_oldest_unfinished_turn_seconds",] < 200
    assert 100 <= found["camp_recent_time_to_request_seconds", "0.95"] < 200
    assert "Torres" not in text
    assert "512-34" not in text


@pytest.mark.skipif(missing_servers() and not os.environ.get("CI"), reason="PostgreSQL or Redis is not installed")
def test_readiness_names_what_is_down(tmp_path, provider_settings):
    with Cluster(tmp_path, CAMP_METRICS_TOKEN="scraper", **provider_settings) as cluster:

        def get(path):
            # Shorter than the ten seconds for which the pool waits for a database.
            return requests.get(cluster.web.url + path, headers=TOKEN, timeout=8)

        assert (get("/readyz").status_code, get("/readyz").json()["down"]) == (503, WORKERS)
        cluster.add("worker")
        eventually(lambda: get("/readyz").json()["down"] == ["scheduler"])
        cluster.add("beat")
        eventually(lambda: get("/readyz").status_code == 200)
        assert samples(get("/metrics").text)["camp_unfinished_turns", "waiting"] == 0

        cluster.redis.process.send_signal(signal.SIGSTOP)
        assert get("/readyz").json()["down"] == ["broker", *WORKERS]
        cluster.redis.process.send_signal(signal.SIGCONT)
        eventually(lambda: get("/readyz").status_code == 200)

        cluster.postgres.stop()
        assert get("/readyz").json() == {"ready": False, "down": ["database"]}
        assert samples(get("/metrics").text)["camp_up", "database"] == 0
        assert get("/healthz").status_code == 200
        cluster.postgres.start()
        eventually(lambda: get("/readyz").status_code == 200)
