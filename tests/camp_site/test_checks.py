import pytest

from camp_site.checks import check_shared_services
from tests.server import camp


def test_redis_with_no_shared_master_key_stops_the_start_with_a_hint(tmp_path):
    result = camp(tmp_path, "serve", REDIS_URL="redis://127.0.0.1:1/0")

    assert result.returncode != 0
    assert "HINT: Set CAMP_MASTER_KEY" in result.stderr


def test_a_worker_says_that_it_needs_redis(tmp_path):
    assert "needs REDIS_URL" in camp(tmp_path, "worker").stderr


@pytest.mark.parametrize(("url", "is_wrong"), [("", False), ("redis://cache/0", False), ("cache:6379", True)])
def test_a_redis_address_must_be_a_url(settings, url, is_wrong):
    settings.REDIS_URL = url

    assert any(problem.is_serious() for problem in check_shared_services()) == is_wrong


def test_a_lease_that_is_not_a_time_stops_the_start_with_its_name(tmp_path):
    assert "CAMP_LEASE_SECONDS must be" in camp(tmp_path, "check", CAMP_LEASE_SECONDS="soon").stderr
