"""What a provider's refusal means, so that the advice is right."""

import re

from sessions_app.providers.errors import ProviderError

# Servers agree on no codes for these, so they are known by their wording. The first that matches counts.
_WORDINGS = {
    "quota": re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low"),
    "too_large": re.compile(r"request too large for|tokens must be reduced"),
    "rate_limited": re.compile(r"rate_limit"),
    "context_full": re.compile(
        r"context[ _](length|limit|size|window)|maximum model length|(prompt|input) is too long"
        r"|input token count .{0,20}exceeds"
    ),
    "content_filter": re.compile(r"content_filter|content_policy"),
    "unknown_model": re.compile(r"model_not_found|invalid model"),
    "bad_key": re.compile(
        r"api[ _]key[ _](is )?(not valid|invalid|expired)|(invalid|incorrect|pass a valid)[ _]api[ _]key"
    ),
}
# What a status means, and the other meanings that its wording may give it.
_STATUSES: dict[int, tuple[str, set[str]]] = {
    401: ("bad_key", {"quota", "unknown_model"}),
    402: ("quota", set()),
    403: ("forbidden", {"quota", "unknown_model", "bad_key", "content_filter"}),
    404: ("unknown_model", set()),
    405: ("bad_response", set()),
    408: ("timeout", set()),
    413: ("context_full", {"too_large"}),
    429: ("rate_limited", {"quota", "too_large"}),
    504: ("timeout", set()),
}


def refusal(status: int, body: object) -> ProviderError:
    if 300 <= status < 400:
        return ProviderError("redirect")
    usual, possible = _STATUSES.get(status, ("rejected" if 400 <= status < 500 else "server_error", set(_WORDINGS)))
    text = str(body).lower()
    worded = (code for code, wording in _WORDINGS.items() if code in possible and wording.search(text))
    return ProviderError(next(worded, usual))
