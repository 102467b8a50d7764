"""The settings for signing in. One that is wrong stops CAMP, since a guess could leave a door open."""

from collections.abc import Mapping

from django.core.exceptions import ImproperlyConfigured

from sessions_app.core.addresses import is_private_channel

ROLES = ("Support", "Compliance", "Admin")


def groups(environ: Mapping[str, str], name: str) -> list[str]:
    """Semicolons part them, since a directory's names may hold spaces and commas."""
    return [group.strip() for group in environ.get(name, "").split(";") if group.strip()]


def role_groups(environ: Mapping[str, str]) -> dict[str, list[str]]:
    return {role: groups(environ, f"CAMP_OIDC_{role.upper()}_GROUP") for role in ROLES}


def issuer(environ: Mapping[str, str]) -> str:
    names = ("CAMP_OIDC_ISSUER", "CAMP_OIDC_CLIENT_ID", "CAMP_OIDC_CLIENT_SECRET")
    missing = [name for name in names if not environ.get(name, "").strip()]
    if len(missing) == len(names):
        return ""
    if missing:
        raise ImproperlyConfigured(f"Single sign-on also needs {' and '.join(missing)}.")
    address = environ["CAMP_OIDC_ISSUER"].strip()
    if not is_private_channel(address) or "/.well-known/" in address:
        raise ImproperlyConfigured(
            "CAMP_OIDC_ISSUER must be the provider's https issuer, without /.well-known/openid-configuration. "
            "Plain http is for localhost only."
        )
    if not any(role_groups(environ).values()):
        raise ImproperlyConfigured(
            "Single sign-on would refuse everybody. "
            "Set CAMP_OIDC_SUPPORT_GROUP, CAMP_OIDC_COMPLIANCE_GROUP or CAMP_OIDC_ADMIN_GROUP."
        )
    return address


def password_sign_in(environ: Mapping[str, str]) -> bool:
    choice = environ.get("CAMP_PASSWORD_SIGN_IN", "").strip().lower() or "on"
    if choice not in ("on", "off"):
        raise ImproperlyConfigured("CAMP_PASSWORD_SIGN_IN must be on or off.")
    if choice == "off" and not issuer(environ):
        raise ImproperlyConfigured("With CAMP_PASSWORD_SIGN_IN off, nobody could sign in. Set CAMP_OIDC_ISSUER too.")
    return choice == "on"


def totp_roles(environ: Mapping[str, str]) -> list[str]:
    roles = environ.get("CAMP_TOTP_ROLES", "").replace(",", " ").title().split()
    if not set(roles) <= set(ROLES):
        raise ImproperlyConfigured(f"CAMP_TOTP_ROLES must list roles, separated by commas, from: {', '.join(ROLES)}.")
    return roles
