import runpy

import pytest

import camp_site.settings
from camp_site.alert_checks import check_alert_delivery
from tests.receivers import SECRET

GOOD = {
    "CAMP_ALERT_WEBHOOK_URL": "https://siem.example.com/hush",
    "CAMP_ALERT_WEBHOOK_SECRET": SECRET,
    "CAMP_ALERT_LINK_URL": "http://camp.internal:8000/",
    "EMAIL_HOST": "smtp.example.com",
    "EMAIL_PORT": "",
    "EMAIL_USE_TLS": "True",
    "EMAIL_USE_SSL": "0",
    "EMAIL_HOST_USER": "camp",
    "EMAIL_HOST_PASSWORD": "hush",
    "DEFAULT_FROM_EMAIL": "CAMP <camp@example.com>",
}


@pytest.fixture
def problems_with(settings, monkeypatch):
    def problems_with(**environment):
        for name, value in (GOOD | environment).items():
            monkeypatch.setenv(name, value)
        read = runpy.run_path(camp_site.settings.__file__)
        for name in GOOD:
            setattr(settings, name, read[name])
        return check_alert_delivery()

    return problems_with


def test_the_environment_sets_djangos_mail_settings(problems_with, settings):
    assert problems_with() == []
    assert (settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS) == ("smtp.example.com", 587, True)
    assert problems_with(**dict.fromkeys(GOOD, "")) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CAMP_ALERT_WEBHOOK_URL", "siem.example.com/hush"),
        ("CAMP_ALERT_WEBHOOK_URL", "https://siem.example.com:hush/"),
        ("CAMP_ALERT_WEBHOOK_SECRET", ""),
        ("CAMP_ALERT_WEBHOOK_SECRET", "hush hush!"),
        ("CAMP_ALERT_WEBHOOK_SECRET", "whsec_hush"),
        ("CAMP_ALERT_LINK_URL", "camp.internal"),
        ("EMAIL_HOST", "smtp.example.com:587"),
        ("EMAIL_PORT", "hush"),
        ("EMAIL_USE_SSL", "hush"),
        ("EMAIL_USE_SSL", "true"),
        ("EMAIL_HOST_PASSWORD", ""),
        ("DEFAULT_FROM_EMAIL", "hush"),
    ],
)
def test_a_bad_setting_is_named_with_a_hint_and_never_quoted(problems_with, name, value):
    (problem,) = problems_with(**{name: value})

    assert name in problem.msg
    assert problem.hint
    assert "hush" not in str(problem)
