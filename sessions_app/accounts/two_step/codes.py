"""TOTP codes and recovery codes."""

import re

import pyotp
import segno
from django.utils.crypto import get_random_string, salted_hmac
from pyotp.exceptions import OTPVerificationError

RECOVERY_CODES = 10
# Without the characters that are misread on paper.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


def new_secret() -> str:
    return pyotp.random_base32()


def qr_code(secret: str, username: str, host: str) -> str:
    """As a data: address. A colon would end the label's first part."""
    address = pyotp.TOTP(secret).provisioning_uri(f"{username} at {host}".replace(":", " "), issuer_name="CAMP")
    return segno.make_qr(address).svg_data_uri(scale=4, light="white")


def step_of(code: str, secret: str) -> int | None:
    """The 30-second step that the code belongs to. The clocks may differ by one."""
    try:
        return pyotp.TOTP(secret).verify_and_get_timecode(_bare(code), valid_window=1)
    except OTPVerificationError:
        return None


def new_recovery_codes() -> list[str]:
    return ["-".join(get_random_string(4, ALPHABET) for _ in range(3)) for _ in range(RECOVERY_CODES)]


def recovery_digest(code: str, user_id: int) -> str:
    return salted_hmac("recovery code", f"{user_id} {_bare(code)}", algorithm="sha256").hexdigest()


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()
