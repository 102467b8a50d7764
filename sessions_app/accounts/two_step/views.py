from textwrap import wrap
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from sessions_app.accounts import signing_in
from sessions_app.accounts.passing_secrets import seal, unseal
from sessions_app.accounts.selectors import has_two_steps, uses_single_sign_on
from sessions_app.accounts.two_step import actions, codes
from sessions_app.accounts.two_step.forms import CodeForm, MoveForm, SetUpForm, TurnOnForm
from sessions_app.accounts.views import locked_out
from sessions_app.core.access import SignedInRequest
from sessions_app.core.errors import Refused
from sessions_app.core.sign_in_rules import GAVE_CODE, must_give_code
from sessions_app.core.submissions import never_kept
from sessions_app.models import Authenticator

UNSAVED_CODES = "unsaved_recovery_codes"


@never_cache
def second_step(request: HttpRequest) -> HttpResponse:
    """After a right password. Nobody is signed in until this is passed."""
    if waiting := signing_in.waiting_for_code(request):
        user, destination = waiting
        if has_two_steps(user):
            return _ask_for_code(request, user, destination)
        if must_give_code(user.pk):
            return _set_up_first(request, user, destination)
    if request.user.is_authenticated:
        return redirect("home")
    messages.info(request, "Enter your password first. The code must follow within ten minutes.")
    return redirect("login")


def _ask_for_code(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    form = CodeForm(_posted(request))
    form.fields["code"].widget.attrs["autofocus"] = True
    if form.is_valid():
        try:
            actions.prove_code(user, form.cleaned_data["code"])
        except actions.LockedOut:
            del request.session[signing_in.WAITING]
            return locked_out(request)
        except Refused as refusal:
            form.add_error("code", str(refusal))
        else:
            signing_in.finish(request, user, gave_code=True)
            has_spare = Authenticator.objects.filter(user=user).exclude(recovery_digests=[]).exists()
            return HttpResponseRedirect(destination if has_spare else reverse("two-step"))
    return render(request, "accounts/code.html", {"form": form})


def _set_up_first(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    form = SetUpForm(user.pk, _posted(request))
    if form.is_valid():
        try:
            recovery_codes = actions.set_up(
                user, form.secret, form.cleaned_data["new_code"], replaces=False, sign_in=request.session.session_key
            )
        except Refused:
            return redirect("second-step")
        signing_in.finish(request, user, gave_code=True)
        return _show(request, recovery_codes, destination)
    return _set_up_page(request, user, form, is_required=True)


@never_cache
@login_required
def set_up(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if uses_single_sign_on(user):
        return redirect("password")
    replaces = has_two_steps(user)
    form = (MoveForm if replaces else TurnOnForm)(user.pk, _posted(request))
    if form.is_valid():
        proof, prove = ("code", actions.prove_code) if replaces else ("password", actions.prove_password)
        try:
            prove(user, form.cleaned_data[proof])
            recovery_codes = actions.set_up(
                user, form.secret, form.cleaned_data["new_code"], replaces=replaces, sign_in=request.session.session_key
            )
        except Refused as refusal:
            form.add_error(proof, str(refusal))
        else:
            request.session[GAVE_CODE] = True
            return _show(request, recovery_codes, reverse("two-step"))
    return _set_up_page(request, user, form, replaces=replaces)


@never_cache
@login_required
def manage(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if not has_two_steps(user):
        return redirect("two-step-set-up")
    unsaved = unseal(request.session.get(UNSAVED_CODES), UNSAVED_CODES)
    if "saved" in request.POST:
        request.session.pop(UNSAVED_CODES, None)
        return HttpResponseRedirect(unsaved["destination"] if unsaved else reverse("two-step"))
    if unsaved and request.method != "POST":
        return render(request, "accounts/recovery_codes.html", unsaved)
    form, is_required = CodeForm(_posted(request)), must_give_code(user.pk)
    if form.is_valid():
        try:
            return _change(request, form.cleaned_data["code"], is_required=is_required)
        except Refused as refusal:
            form.add_error("code", str(refusal))
    context = {"form": form, "is_required": is_required, "left": len(user.authenticator.recovery_digests)}
    return render(request, "accounts/two_step.html", context)


def _change(request: SignedInRequest, code: str, *, is_required: bool) -> HttpResponse:
    turns_off = "turn_off" in request.POST
    if turns_off and is_required:
        raise Refused("Your role requires two-step sign-in, so it cannot be turned off.")
    actions.prove_code(request.user, code)
    if not turns_off:
        return _show(request, actions.replace_recovery_codes(request.user), reverse("two-step"))
    actions.remove(request.user, request.user, sign_in=request.session.session_key)
    request.session.pop(GAVE_CODE, None)
    messages.success(request, "Two-step sign-in is off, and you are signed out everywhere else.")
    return redirect("password")


def _show(request: HttpRequest, recovery_codes: list[str], destination: str) -> HttpResponse:
    """They stay until their owner has saved them, so that a reload or a dropped answer loses none."""
    request.session[UNSAVED_CODES] = seal({"codes": recovery_codes, "destination": destination}, UNSAVED_CODES)
    request.session.save()
    return redirect("two-step")


def _set_up_page(request: HttpRequest, account: User, form: SetUpForm, **context: Any) -> HttpResponse:
    picture = codes.qr_code(form.secret, account.username, request.get_host())
    context |= {"form": form, "picture": picture, "key": " ".join(wrap(form.secret, 4))}
    return never_kept(render(request, "accounts/two_step_set_up.html", context))


def _posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None
