"""Settings with which no alert would arrive. No message quotes one, since it may hold a secret."""

import re
from base64 import b64decode
from collections.abc import Iterator
from email.utils import parseaddr
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register

SHORTEST_SECRET_BYTES = 24
MAKE_A_SECRET = 'Make one with: echo "whsec_$(openssl rand -base64 32)". Give the receiver the same.'


@register()
def check_alert_delivery(**options: Any) -> list[CheckMessage]:
    return [*_webhook(), *_mail(), *_links()]


def _webhook() -> Iterator[CheckMessage]:
    url, secret = settings.CAMP_ALERT_WEBHOOK_URL, settings.CAMP_ALERT_WEBHOOK_SECRET
    if not url:
        if secret:
            hint = "Set CAMP_ALERT_WEBHOOK_URL too, or unset the secret."
            yield Warning("CAMP_ALERT_WEBHOOK_SECRET is set, but there is no webhook.", hint, id="camp.W040")
        return
    if not _is_web_address(url):
        hint = "Write it as https://host/path."
        yield Error("CAMP_ALERT_WEBHOOK_URL is not an http or https address.", hint, id="camp.E040")
    if not secret:
        yield Error("CAMP_ALERT_WEBHOOK_URL needs CAMP_ALERT_WEBHOOK_SECRET.", MAKE_A_SECRET, id="camp.E041")
    elif not (key := _key_in(secret)):
        yield Error("CAMP_ALERT_WEBHOOK_SECRET is not a key in base64.", MAKE_A_SECRET, id="camp.E042")
    elif len(key) < SHORTEST_SECRET_BYTES:
        problem = f"CAMP_ALERT_WEBHOOK_SECRET has fewer than {SHORTEST_SECRET_BYTES} bytes."
        yield Warning(problem, MAKE_A_SECRET, id="camp.W041")


def _mail() -> Iterator[CheckMessage]:
    host, user, password = settings.EMAIL_HOST, settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD
    if not host:
        if user or password:
            hint = "Set EMAIL_HOST to the mail server's name."
            yield Warning("A sign-in for mail is set, but there is no mail server.", hint, id="camp.W042")
        return
    if re.search(r"[\s/@]", host) or host.count(":") == 1:
        hint = "Give the name alone, such as smtp.example.com, and the port in EMAIL_PORT."
        yield Error("EMAIL_HOST is not a host name.", hint, id="camp.E043")
    if not 0 < settings.EMAIL_PORT < 65536:
        yield Error("EMAIL_PORT is not a port.", "Give a number from 1 to 65535, such as 587.", id="camp.E044")
    for name in ("EMAIL_USE_TLS", "EMAIL_USE_SSL"):
        if getattr(settings, name) is None:
            yield Error(f"{name} is neither on nor off.", "Set it to true or false.", id="camp.E045")
    if settings.EMAIL_USE_TLS and settings.EMAIL_USE_SSL:
        hint = "Keep EMAIL_USE_TLS for STARTTLS, usually on port 587, or EMAIL_USE_SSL for port 465."
        yield Error("EMAIL_USE_TLS and EMAIL_USE_SSL are both on.", hint, id="camp.E046")
    if bool(user) != bool(password):
        hint = "Set both, or neither if the server needs no sign-in."
        yield Error("Only one of EMAIL_HOST_USER and EMAIL_HOST_PASSWORD is set.", hint, id="camp.E047")
    elif user and not (settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL):
        hint = "Set EMAIL_USE_TLS or EMAIL_USE_SSL to true."
        yield Warning("EMAIL_HOST_PASSWORD would be sent unencrypted.", hint, id="camp.W043")
    sender = settings.DEFAULT_FROM_EMAIL
    if not sender.isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(sender)[1]):
        hint = "Write it as camp@example.com, or as CAMP <camp@example.com>."
        yield Error("DEFAULT_FROM_EMAIL is not an e-mail address.", hint, id="camp.E048")


def _links() -> Iterator[CheckMessage]:
    url = settings.CAMP_ALERT_LINK_URL
    hint = "Set CAMP_ALERT_LINK_URL to the address at which officers open CAMP, such as http://camp.internal:8000."
    if url and (not _is_web_address(url) or re.search(r"[?#@]", url)):
        yield Error("CAMP_ALERT_LINK_URL is not an address to which a path can be added.", hint, id="camp.E049")
    elif not url and settings.REDIS_URL and (settings.CAMP_ALERT_WEBHOOK_URL or settings.EMAIL_HOST):
        yield Warning("Links in alerts would lead to localhost.", hint, id="camp.W044")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", url)
        )
    except ValueError:
        return False


def _key_in(secret: str) -> bytes:
    """Stricter than the signing library, which skips what is not base64."""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return b""
