from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from sessions_app.core.admin import EditAdmin, EditForm
from sessions_app.core.errors import Refused
from sessions_app.core.filters import Filters
from sessions_app.core.paging import page_of
from sessions_app.core.roles import Role, holders_of
from sessions_app.delivery import actions, selectors
from sessions_app.models import Alert, Delivery, Recipient

LIST = "admin:sessions_app_recipient_changelist"


class RecipientForm(EditForm):
    named_by = "address"
    officer = forms.ModelChoiceField(
        User.objects.none(),
        label="Whose address it is",
        required=False,
        empty_label="A shared mailbox, for every team",
        help_text="An officer is mailed only the alerts that they may see, and none once they lose the role.",
    )
    timing = forms.ChoiceField(
        label="When", choices=Recipient.Timing.choices, widget=forms.RadioSelect, initial=Recipient.Timing.AT_ONCE
    )
    digest_hour = forms.TypedChoiceField(
        label="Time of the digest",
        coerce=int,
        choices=[(hour, f"{hour:02}:00 UTC") for hour in range(24)],
        initial=Recipient._meta.get_field("digest_hour").default,
        help_text="A day without alerts has no digest.",
    )
    kinds = forms.MultipleChoiceField(
        label="Alerts to send",
        choices=Alert.Kind.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["kinds"] = [kind for kind in Alert.Kind.values if kind not in self.instance.muted_kinds]
        # One who has lost the role stays on offer, or a save would turn their address into a shared one.
        officers = User.objects.filter(
            Q(pk__in=holders_of(Role.COMPLIANCE, Role.ADMIN)) | Q(pk=self.instance.officer_id)
        )
        self.fields["officer"].queryset = officers.order_by("username")  # type: ignore[attr-defined]

    def rivals(self) -> QuerySet[Recipient]:
        """One address may get some kinds at once, and a digest too."""
        return Recipient.objects.filter(timing=self.cleaned_data.get("timing", ""))


class RecipientChoice(forms.Form):
    recipient = forms.ModelChoiceField(Recipient.objects.all(), required=False)


class RecipientAdmin(EditAdmin):
    form = RecipientForm
    fields = ("address", "officer", "timing", "digest_hour", "kinds")
    delete_confirmation_template = "delivery/delete.html"

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("test/", guarded(require_POST(self.test)), name="delivery_test"),
            path("retry/", guarded(require_POST(self.retry)), name="delivery_retry"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        only_failed = "failed" in request.GET
        failed = selectors.overseen(request.user, selectors.failed())
        rows = failed if only_failed else selectors.overseen(request.user, Delivery.objects.all())
        context = {
            "title": "Alert delivery",
            "webhook_host": selectors.webhook_host(),
            "mail_host": settings.EMAIL_HOST,
            "recipients": [
                (each, selectors.reach_in_words(each)) for each in Recipient.objects.select_related("officer")
            ],
            "only_failed": only_failed,
            "failures": failed.count(),
            "page": page_of(
                rows.select_related("alert", "recipient").order_by("-created_at", "pk"),
                Filters(request.GET).page_number,
            ),
        }
        if "X-Live-Refresh" in request.headers:
            # Showing them would use up the messages that are meant for another tab.
            context["messages"] = ()
        return render(request, "delivery/list.html", context | self.admin_site.each_context(request))

    def test(self, request: Any) -> HttpResponse:
        choice = RecipientChoice(request.POST)
        try:
            if not choice.is_valid():
                raise Refused("No test was sent: that recipient has been deleted.")
            actions.send_test(request.user, choice.cleaned_data["recipient"])
            messages.success(request, "The test is on its way. Its outcome shows under Deliveries.")
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect(LIST)

    def retry(self, request: Any) -> HttpResponse:
        count = actions.retry_failed(request.user)
        messages.success(request, f"Trying again: {count:,}." if count else "No delivery has failed.")
        return redirect(LIST)

    def save_model(self, request: Any, obj: Recipient, form: RecipientForm, change: bool) -> None:
        obj.muted_kinds = [kind for kind in Alert.Kind.values if kind not in form.cleaned_data["kinds"]]
        actions.save_recipient(request.user, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> Any:
        return super().render_delete_form(request, context | {"unsent": selectors.unsent_to(context["object"])})

    def delete_model(self, request: Any, obj: Recipient) -> None:
        actions.delete_recipient(request.user, obj)
