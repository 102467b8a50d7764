from ipaddress import ip_address
from urllib.parse import urlsplit


def is_private_channel(url: str) -> bool:
    """Whether a secret may be sent there: by https, or by http within this machine."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0:
            return False
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ip_address(parts.hostname).is_loopback
    except ValueError:
        return False
    return parts.scheme == "https"
