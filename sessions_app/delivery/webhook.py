"""One alert as a request, signed as Standard Webhooks specifies."""

import asyncio
import json
from collections.abc import Sequence
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx2
from django.conf import settings
from django.utils import timezone
from standardwebhooks.webhooks import Webhook

from sessions_app.delivery.errors import NotDelivered, why_unreachable
from sessions_app.delivery.links import link_to
from sessions_app.models import Delivery

TIMEOUT_SECONDS = 15.0


def send(message: Sequence[Delivery]) -> None:
    if not settings.CAMP_ALERT_WEBHOOK_URL:
        raise NotDelivered("CAMP_ALERT_WEBHOOK_URL is not set for the jobs worker.")
    (delivery,) = message
    name, now, body = f"msg_{delivery.id.hex}", timezone.now(), json.dumps(_payload(delivery))
    headers = {
        "content-type": "application/json",
        "user-agent": "CAMP",
        "webhook-id": name,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.CAMP_ALERT_WEBHOOK_SECRET).sign(name, now, body),
    }
    try:
        status = asyncio.run(_post(headers, body))
    except (httpx2.RequestError, TimeoutError) as error:
        raise NotDelivered(why_unreachable(error)) from None
    if 300 <= status < 400:
        raise NotDelivered(f"The receiver answered {status}, a redirect, which CAMP does not follow.")
    if not 200 <= status < 300:
        raise NotDelivered(f"The receiver answered {status}.")


def _payload(delivery: Delivery) -> dict[str, Any]:
    if (alert := delivery.alert) is None:
        data = {"title": "A test of CAMP's alerts", "url": link_to(None)}
        return {"type": "test", "timestamp": delivery.created_at.isoformat(), "data": data}
    return {
        "type": f"alert.{alert.kind}",
        "timestamp": alert.raised_at.isoformat(),
        "data": {
            "id": alert.pk,
            "kind": alert.kind,
            "title": str(alert),
            "detail": alert.detail,
            **alert.facts,
            "session": alert.session_id and str(alert.session_id),
            "team": alert.team and alert.team.name,
            "user": alert.user and alert.user.username,
            "url": link_to(alert),
        },
    }


async def _post(headers: dict[str, str], body: str) -> int:
    """The answer's body is never read."""
    # A receiver on this machine is not reached through HTTP_PROXY.
    direct = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])
    async with (
        asyncio.timeout(TIMEOUT_SECONDS),
        httpx2.AsyncClient(follow_redirects=False, timeout=None, mounts=direct, verify=_trust()) as client,
        client.stream("POST", settings.CAMP_ALERT_WEBHOOK_URL, headers=headers, content=body) as response,
    ):
        return response.status_code


@cache
def _trust() -> SSLContext:
    return httpx2.create_ssl_context()
