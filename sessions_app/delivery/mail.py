"""An alert, or a digest of them, as an e-mail in plain text."""

import hashlib
import smtplib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.defaultfilters import pluralize
from django.utils.encoding import punycode

from sessions_app.delivery.errors import NotDelivered, why_unreachable
from sessions_app.delivery.links import link_to
from sessions_app.models import Alert, Delivery

MOST_LISTED = 50
FOOTER = "An admin of CAMP chose to send alerts to this address, and can change that under Admin > Alert delivery."


def send(message: Sequence[Delivery]) -> None:
    if not settings.EMAIL_HOST:
        raise NotDelivered("EMAIL_HOST is not set for the jobs worker.")
    server = get_connection()
    try:
        server.open()
        server.send_messages([_mail(message)])
    except OSError as error:
        raise NotDelivered(_why(error)) from None
    finally:
        # A mail that was accepted has arrived, however the goodbye goes.
        with suppress(OSError):
            server.close()


def _mail(message: Sequence[Delivery]) -> EmailMessage:
    first, alerts = message[0], [each.alert for each in message if each.alert]
    if not alerts:
        subject, parts = "A test of CAMP's alerts", [f"Alerts reach this address.\n{link_to(None)}"]
    elif first.in_digest:
        subject, parts = f"CAMP's daily digest: {len(alerts):,} alert{pluralize(len(alerts))}", _digest(alerts)
    else:
        subject, parts = f"CAMP alert: {alerts[0]}", [_in_words(alerts[0])]
    # The same alerts go under the same id at every attempt.
    name = hashlib.sha256(b"".join(each.id.bytes for each in message)).hexdigest()[:32]
    domain = punycode(parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2])
    headers = {"Message-ID": f"<{name}@{domain}>", "Auto-Submitted": "auto-generated"}
    return EmailMessage(subject, "\n\n".join([*parts, FOOTER]) + "\n", to=[str(first.recipient)], headers=headers)


def _digest(alerts: list[Alert]) -> list[str]:
    counts = "\n".join(f"{count:,} x {title}" for title, count in Counter(map(str, alerts)).most_common())
    listed = sorted(alerts, key=lambda alert: alert.acknowledged_by_id is not None)[:MOST_LISTED]
    rest = [f"And {len(alerts) - len(listed):,} more."] if len(alerts) > len(listed) else []
    return [f"{counts}\n{link_to(None)}", *map(_in_words, listed), *rest]


def _in_words(alert: Alert) -> str:
    facts = [f"{alert.raised_at:%Y-%m-%d %H:%M} UTC"]
    facts += [f"team {alert.team.name}"] if alert.team else []
    facts += ["acknowledged"] if alert.acknowledged_by_id else []
    return f"{alert}.\n{alert.detail}\n{', '.join(facts)}\n{link_to(alert)}"


def _why(error: OSError) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return "The mail server refused EMAIL_HOST_USER and EMAIL_HOST_PASSWORD."
        case smtplib.SMTPRecipientsRefused():
            return f"The mail server refused the address ({min(code for code, _ in error.recipients.values())})."
        case smtplib.SMTPSenderRefused():
            return f"The mail server refused the sender ({error.smtp_code}). Check DEFAULT_FROM_EMAIL and the sign-in."
        case smtplib.SMTPResponseException():
            return f"The mail server answered {error.smtp_code}."
        case smtplib.SMTPNotSupportedError():
            return "The mail server does not offer the STARTTLS or sign-in that the settings ask for."
    return why_unreachable(error)
