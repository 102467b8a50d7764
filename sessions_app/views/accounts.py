from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from sessions_app.actions import accounts
from sessions_app.roles import roles_of


class SignInView(LoginView):
    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        accounts.record_sign_in(form.get_user())
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        accounts.record_failed_sign_in(form.cleaned_data.get("username", ""))
        return super().form_invalid(form)


sign_in = SignInView.as_view()


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    user = User.objects.filter(pk=request.user.pk or 0).first()
    logout(request)
    if user:
        accounts.record_sign_out(user)
    return redirect("login")


@login_required
def home(request: HttpRequest) -> HttpResponse:
    roles = roles_of(request.user)
    return redirect("dashboard" if roles.oversees and not roles.support else "chat")
