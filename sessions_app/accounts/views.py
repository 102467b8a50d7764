from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from sessions_app.accounts import actions
from sessions_app.accounts.selectors import is_locked_out
from sessions_app.core.access import SignedInRequest
from sessions_app.core.roles import roles_of
from sessions_app.core.sign_ins import signed_in_user


class SignInView(LoginView):
    template_name = "accounts/login.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        # django-axes stores the fields, query and headers of the request that it is given, so it gets an empty one.
        return {**super().get_form_kwargs(), "request": HttpRequest()}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        actions.record_sign_in(form.get_user())
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        username = form.cleaned_data.get("username", "")
        # django-axes sets this only when it counts the attempt, which it does not during a lockout.
        failures = getattr(form.request, "axes_failures_since_start", None) or 0
        actions.record_failed_sign_in(username, locks_out=failures >= settings.AXES_FAILURE_LIMIT)
        if is_locked_out(username):
            minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
            return render(self.request, "accounts/locked_out.html", {"minutes": minutes}, status=429)
        return super().form_invalid(form)


sign_in = SignInView.as_view()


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
    form = PasswordChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        actions.set_password(request.user, request.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("password")
    return render(request, "accounts/password.html", {"form": form})


@login_required
def home(request: HttpRequest) -> HttpResponse:
    roles = roles_of(request.user)
    return redirect("dashboard" if roles.oversees and not roles.support else "chat")
