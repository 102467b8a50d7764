from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from sessions_app.accounts.views import sign_out
from sessions_app.core.roles import roles_of
from sessions_app.delivery.selectors import failed, overseen

# In the order of the tabs.
PURPOSES = {
    "Policy": "Choose what is hidden and when, try a change before you save it, and roll back.",
    "Correction": "See what agents keep correcting, and add it to a policy's terms.",
    "Connection": "Connect the models that answer, and test each connection.",
    "DailyUsage": "See requests, tokens, errors, delay and cost, by team, policy and provider.",
    "Price": "Enter what each model's tokens cost, so that Usage can show cost.",
    "Team": "Group people, so that a policy can be kept for some of them.",
    "Article": "Give a team the help articles that its replies draw on.",
    "User": "Add people, give them roles, set passwords, unlock and deactivate.",
    "Recipient": "Send alerts by e-mail and webhook, test both, and see what failed.",
    "ApiKey": "Let a helpdesk, a bot or Open WebUI reach the model through CAMP, and revoke that.",
}


class CampAdminSite(admin.AdminSite):
    """Open to the Admin role, behind the product's own sign-in."""

    site_header = site_title = "CAMP"
    index_title = "Admin"

    def has_permission(self, request: HttpRequest) -> bool:
        return roles_of(request.user).admin

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        models = {model["object_name"]: model for app in context["available_apps"] for model in app["models"]}
        sections = [{**models[name], "purpose": purpose} for name, purpose in PURPOSES.items() if name in models]
        return {**context, "sections": sections}

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().index(request, {"failures": overseen(request.user, failed()).count()})

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("password")

    password_change_done = password_change

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return sign_out(request)
