import pytest

from sessions_app.models import Alert
from sessions_app.pipeline.alerts.raising import raise_alert
from tests.receivers import SECRET, MailServer, WebhookReceiver


@pytest.fixture
def receiver(settings):
    with WebhookReceiver() as running:
        settings.CAMP_ALERT_WEBHOOK_URL, settings.CAMP_ALERT_WEBHOOK_SECRET = running.url, SECRET
        settings.CAMP_ALERT_LINK_URL = "https://camp.example.com"
        yield running


@pytest.fixture
def smtp(settings):
    with MailServer() as running:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", running.port
        yield running


@pytest.fixture
def alarm(installed):
    def alarm(kind=Alert.Kind.FINDINGS_SPIKE, team=None):
        raise_alert(kind, None, "12 so far.", {"count": 12}, team=team)

    return alarm
