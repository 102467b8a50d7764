"""Each attempt lives in a sealed cookie of its own, so that tabs do not disturb each other and nothing is stored."""

from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from sessions_app.accounts import signing_in
from sessions_app.accounts.passing_secrets import LIFETIME_SECONDS, seal, unseal
from sessions_app.accounts.sso import provider
from sessions_app.accounts.sso.actions import admit
from sessions_app.core.errors import Refused

COOKIE_PREFIX = "sign_on_"
# Together they must fit the 8 KB that proxies allow a header.
ATTEMPTS_AT_ONCE = 4
LONGEST_DESTINATION = 800
STALE = "This sign-in took over ten minutes, was already used, or began in another browser. Start it again."
DECLINED = "Your identity provider did not sign you in. Try again, or ask your administrator whether you may use CAMP."


@never_cache
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Answers with a page that moves on. After a redirect, form-action would bind every host that the provider uses."""
    _require_provider()
    destination = request.POST.get("next", "")
    is_own = url_has_allowed_host_and_scheme(destination, request.get_host(), request.is_secure())
    if not is_own or len(ascii(destination)) > LONGEST_DESTINATION:
        destination = reverse("home")
    path = reverse("sso-callback")
    callback = settings.CAMP_PUBLIC_URL + path if settings.CAMP_PUBLIC_URL else request.build_absolute_uri(path)
    try:
        address, attempt = provider.begin(callback)
    except provider.ProviderFailed as failure:
        return _provider_failed(request, failure, destination)
    response = render(request, "accounts/to_provider.html", {"address": address})
    earlier = [name for name, value in request.COOKIES.items() if unseal(value, name)]
    for name in earlier[: 1 - ATTEMPTS_AT_ONCE]:
        response.delete_cookie(name, reverse("sso"))
    name = COOKIE_PREFIX + attempt["state"]
    sealed, secure = seal([attempt, destination], name), settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        name, sealed, LIFETIME_SECONDS, path=reverse("sso"), secure=secure, httponly=True, samesite="Lax"
    )
    return response


@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    _require_provider()
    name = COOKIE_PREFIX + request.GET.get("state", "")
    if not (begun := unseal(request.COOKIES.get(name), name)):
        return _not_signed_in(request, DECLINED if "error" in request.GET else STALE, 400)
    response = _sign_in(request, *begun)
    response.delete_cookie(name, reverse("sso"))
    return response


def _sign_in(request: HttpRequest, attempt: dict[str, str], destination: str) -> HttpResponse:
    if "error" in request.GET:
        return _not_signed_in(request, DECLINED, 403, destination)
    answer = urlencode({name: request.GET[name] for name in ("code", "state", "iss") if name in request.GET})
    try:
        user = admit(provider.complete(attempt, f"{attempt['redirect_uri']}?{answer}"))
    except provider.ProviderFailed as failure:
        return _provider_failed(request, failure, destination)
    except Refused as refusal:
        return _not_signed_in(request, str(refusal), 403, destination)
    signing_in.finish(request, user, issuer=settings.CAMP_OIDC_ISSUER)
    return HttpResponseRedirect(destination)


def _require_provider() -> None:
    if not settings.CAMP_OIDC_ISSUER:
        raise Http404


def _provider_failed(request: HttpRequest, failure: provider.ProviderFailed, destination: str) -> HttpResponse:
    reason = f"There is a problem with the identity provider. {failure} Try again, or tell whoever runs CAMP."
    return _not_signed_in(request, reason, 502, destination)


def _not_signed_in(request: HttpRequest, reason: str, status: int, destination: str = "") -> HttpResponse:
    return render(request, "accounts/sso_failed.html", {"reason": reason, "next": destination}, status=status)
