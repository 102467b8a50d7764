"""OpenID Connect's code flow with PKCE. Nothing is cached, so a provider's new keys work at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import requests
from django.conf import settings
from requests_oauth2client import ClientSecretBasic, ClientSecretPost, EndpointError, IdToken, OAuth2Client

from sessions_app.core.addresses import is_private_channel

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
# The standard's own words. Anything else that a provider says is its own text, and stays out of logs.
TOKEN_ERRORS = {
    "invalid_client": "It rejected CAMP_OIDC_CLIENT_ID or CAMP_OIDC_CLIENT_SECRET.",
    "unauthorized_client": "It does not let this client use the authorization code flow, or rejected its secret.",
    "invalid_grant": "It rejected the code, which may be used or too old.",
}


class ProviderFailed(Exception):
    """The message is CAMP's own."""


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    name: str
    groups: frozenset[str]
    # Entra ID sends a pointer in place of a long list.
    groups_withheld: bool = False


def begin(callback: str) -> tuple[str, dict[str, Any]]:
    """Where to send the browser, and what `complete` needs when it is back."""
    with _talking() as http:
        metadata = _discover(http)
        usual = ["profile", "email", *({"groups"} & set(metadata.get("scopes_supported", ())))]
        scopes = list(dict.fromkeys(["openid", *(settings.CAMP_OIDC_SCOPES or usual)]))
        asked = _client(http, metadata).authorization_request(scope=scopes, redirect_uri=callback)
    return asked.uri, {name: getattr(asked, name) for name in ("state", "nonce", "code_verifier", "redirect_uri")}


def complete(attempt: dict[str, Any], answer_url: str) -> Person:
    with _talking() as http:
        metadata = _discover(http)
        client = _client(http, metadata)
        answer = client.authorization_request(**attempt).validate_callback(answer_url)
        client.update_authorization_server_public_keys()
        token = client.authorization_code(answer, validate=False)
        claims = _claims(token.validate_id_token(client, answer).id_token, metadata["issuer"])
        groups_claim = settings.CAMP_OIDC_GROUPS_CLAIM
        withheld = groups_claim in claims.get("_claim_names", ())
        if groups_claim not in claims and not withheld and client.userinfo_endpoint:
            more = client.userinfo(token)
            if more["sub"] != claims["sub"]:
                raise ProviderFailed("Its userinfo is about somebody else.")
            claims = more | claims
        groups = claims.get(groups_claim) or []
        name = claims.get("preferred_username") or claims.get("email") or claims["sub"]
        listed = frozenset(map(str, groups if isinstance(groups, list) else [groups]))
        return Person(claims["iss"], claims["sub"], str(name), listed, withheld)


def _claims(token: Any, issuer: str) -> dict[str, Any]:
    """The library has checked signature, nonce and expiry. It skips the issuer, and any claim that is missing."""
    if not isinstance(token, IdToken) or token.issuer != issuer or settings.CAMP_OIDC_CLIENT_ID not in token.audiences:
        raise ProviderFailed("Its ID token is from another issuer, or for another client.")
    if not token.expires_at or not token.subject or len(token.subject) > 255 or not token.subject.isprintable():
        raise ProviderFailed("Its ID token lacks an expiry or a usable subject.")
    return dict(token.claims)


def _discover(http: requests.Session) -> dict[str, Any]:
    issuer = settings.CAMP_OIDC_ISSUER.rstrip("/")
    response = http.get(f"{issuer}/.well-known/openid-configuration")
    response.raise_for_status()
    metadata: dict[str, Any] = response.json()
    if metadata["issuer"].rstrip("/") != issuer:
        raise ProviderFailed("It calls itself by another issuer than CAMP_OIDC_ISSUER.")
    if not is_private_channel(metadata["authorization_endpoint"]):
        raise ProviderFailed("Its sign-in page does not use https.")
    return metadata


def _client(http: requests.Session, metadata: dict[str, Any]) -> OAuth2Client:
    methods = metadata.get("token_endpoint_auth_methods_supported", ())
    client_id, secret = settings.CAMP_OIDC_CLIENT_ID, settings.CAMP_OIDC_CLIENT_SECRET
    # The form first: providers disagree on whether a secret in the header is percent-encoded.
    auth = (ClientSecretPost if "client_secret_post" in methods else ClientSecretBasic)(client_id, secret)
    # `testing` lifts only the library's rules for addresses, which forbid loopback. _Http applies CAMP's.
    return OAuth2Client.from_discovery_document(metadata, auth=auth, session=http, testing=True)


class _Http(requests.Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not is_private_channel(request.url or ""):
            raise ProviderFailed("One of its addresses does not use https.")
        options |= {"timeout": TIMEOUT_SECONDS, "allow_redirects": False}
        response = super().send(request, **options)
        if response.status_code >= 500:
            response.raise_for_status()
        return response


@contextmanager
def _talking() -> Iterator[requests.Session]:
    try:
        with _Http() as http:
            yield http
    # A bad token or document surfaces as any of two dozen errors, from three libraries, with no common base.
    except Exception as error:
        cause = _cause(error)
        logger.warning("Single sign-on failed at the identity provider. %s", cause)
        raise ProviderFailed(cause) from None


def _cause(error: Exception) -> str:
    match error:
        case ProviderFailed():
            return str(error)
        case requests.exceptions.SSLError():
            return "Its TLS certificate is not trusted."
        case requests.ConnectionError() | requests.Timeout():
            return "It cannot be reached."
        case requests.HTTPError() if error.response is not None:
            return f"It answered with status {error.response.status_code}."
        case EndpointError() if str(error.error) in TOKEN_ERRORS:
            return TOKEN_ERRORS[error.error]
    return f"Its answer failed a check ({type(error).__name__})."
