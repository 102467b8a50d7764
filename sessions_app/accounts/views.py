from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from sessions_app.accounts import actions, signing_in
from sessions_app.accounts.selectors import has_two_steps, is_locked_out, lockout_minutes, uses_single_sign_on
from sessions_app.core.access import SignedInRequest
from sessions_app.core.roles import roles_of
from sessions_app.core.sign_in_rules import may_use_password, must_give_code
from sessions_app.core.sign_ins import signed_in_user
from sessions_app.models import PasswordAllowance


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """Where a password cannot let its owner in, it is not checked, so it cannot be guessed there either."""
        user = User.objects.filter(username=self.cleaned_data.get("username", "")).first()
        if not may_use_password(user.pk if user else 0):
            raise ValidationError("Password sign-in is switched off. Use single sign-on.")
        if user and uses_single_sign_on(user) and user.has_usable_password():
            raise self.get_invalid_login_error()
        return super().clean()


class SignInView(LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        takes_password = settings.CAMP_PASSWORD_SIGN_IN or PasswordAllowance.in_force().exists()
        return super().get_context_data(**context, takes_password=takes_password, sso=bool(settings.CAMP_OIDC_ISSUER))

    def get_form_kwargs(self) -> dict[str, Any]:
        # django-axes stores the fields, query and headers of the request that it is given, so it gets an empty one.
        return {**super().get_form_kwargs(), "request": HttpRequest()}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        user = form.get_user()
        if has_two_steps(user) or must_give_code(user.pk):
            signing_in.wait_for_code(self.request, user, self.get_success_url())
            return redirect("second-step")
        signing_in.finish(self.request, user)
        return HttpResponseRedirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        username = form.cleaned_data.get("username", "")
        # django-axes sets this only when it counts the attempt, which it does not during a lockout.
        failures = getattr(form.request, "axes_failures_since_start", None) or 0
        actions.record_failed_sign_in(username, locks_out=failures >= settings.AXES_FAILURE_LIMIT)
        if is_locked_out(username):
            return locked_out(self.request)
        return super().form_invalid(form)


sign_in = SignInView.as_view()


def locked_out(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/locked_out.html", {"minutes": lockout_minutes()}, status=429)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    user = User.objects.filter(pk=request.user.pk or 0).first()
    logout(request)
    if user:
        actions.record_sign_out(user)
    return redirect("login")


@never_cache
def signed_in(request: HttpRequest) -> HttpResponse:
    """For open pages. Not by `request.user`, whose answer to an ended cookie would delete the one that replaced it."""
    user = signed_in_user(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return JsonResponse({"user": user.pk, "roles": roles_of(user).names})


@login_required
def change_password(request: SignedInRequest) -> HttpResponse:
    if uses_single_sign_on(request.user):
        return render(request, "accounts/no_password.html")
    form = PasswordChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        actions.set_password(request.user, request.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("password")
    return render(request, "accounts/password.html", {"form": form, "two_steps": has_two_steps(request.user)})


@login_required
def home(request: HttpRequest) -> HttpResponse:
    roles = roles_of(request.user)
    return redirect("dashboard" if roles.oversees and not roles.support else "chat")
