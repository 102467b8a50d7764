"""The address at which browsers reach CAMP through a TLS proxy."""

import re

from django.core.exceptions import ImproperlyConfigured

_HTTPS_ADDRESS = re.compile(r"(https://(?:[a-z0-9.-]+|\[[0-9a-f:]+\]))(?::(\d{1,5}))?/?")


def public_origin(url: str) -> str:
    """CAMP_PUBLIC_URL as a browser writes it in an Origin header, or nothing if it is unset."""
    if not url.strip():
        return ""
    address = _HTTPS_ADDRESS.fullmatch(url.strip().lower())
    if not address or int(address[2] or 443) not in range(1, 65536):
        raise ImproperlyConfigured(
            "CAMP_PUBLIC_URL must be an https address with no path, such as https://camp.example.com. "
            "Leave it unset if there is no TLS proxy."
        )
    return address[1] if address[2] in (None, "443") else f"{address[1]}:{address[2]}"
