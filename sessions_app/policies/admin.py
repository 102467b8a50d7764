"""The policy pages. They replace Django's form, which edits one row in place and keeps no versions."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from engine import DEFAULT_PRESET, PRESETS
from sessions_app.approvals import Act, Kind, approved
from sessions_app.core.access import SignedInRequest, requires
from sessions_app.core.admin import ForAdmins
from sessions_app.core.edits import FIELD, Edit, one_edit_at_a_time
from sessions_app.core.errors import Refused
from sessions_app.core.job_views import started
from sessions_app.models import Policy
from sessions_app.policies.actions import check_draft, record_hidden_terms_viewed, save_policy
from sessions_app.policies.editor import PolicyEditor
from sessions_app.policies.hiding import summary_of
from sessions_app.policies.losses import Losses, losses_of
from sessions_app.policies.presets import PURPOSES
from sessions_app.policies.selectors import Draft, difference, draft_from, draft_of, history, past_retention
from sessions_app.policies.term_lists import read_term_file, read_terms, write_terms
from sessions_app.policies.transfer import export_policy, import_policy
from sessions_app.policies.trial import try_conversation
from sessions_app.policies.what_if import start_replay

NEW = Draft("", PRESETS[DEFAULT_PRESET])
REPLAY_DAYS = ("7", "30", "90")
LARGEST_FILE = 1_000_000


class PolicyAdmin(ForAdmins, admin.ModelAdmin):  # type: ignore[type-arg]
    def get_urls(self) -> list[URLPattern]:
        views: dict[str, tuple[str, Callable[..., HttpResponse]]] = {
            "changelist": ("", self.list_all),
            "add": ("add/", self.edit),
            "change": ("<int:policy_id>/change/", self.edit),
            "history": ("<int:policy_id>/history/", self.versions),
            "rollback": ("<int:policy_id>/history/<int:number>/", self.roll_back),
            "export": ("<int:policy_id>/export/", _export),
            "import": ("import/", self.import_file),
            "try": ("try/", require_POST(_try_it)),
            "what_if": ("what-if/", require_POST(_what_if)),
            "terms": ("terms/", require_POST(_read_terms)),
        }
        for_admins = requires(lambda roles: roles.admin)
        return [
            path(route, for_admins(view), name=f"sessions_app_policy_{name}") for name, (route, view) in views.items()
        ]

    def list_all(self, request: SignedInRequest) -> HttpResponse:
        policies = Policy.objects.select_related("provider").prefetch_related("teams")
        policies = policies.order_by("is_retired", "-is_default", "name")
        summaries = [(policy, summary_of(policy.current.parsed)) for policy in policies]
        return self.page(request, "list", "Policies", policies=summaries)

    def edit(self, request: SignedInRequest, policy_id: int | None = None) -> HttpResponse:
        is_posted, problem, losses = request.method == "POST", "", Losses()
        with one_edit_at_a_time() if is_posted else nullcontext():
            policy = _find(policy_id)
            editor = _editor(policy, request, None)
            edit, number = Edit(request, editor.parts if policy else ()), policy.current.number if policy else 0
            try:
                if is_posted:
                    editor = _editor(policy, request, edit.merge(request.POST))
                    draft = _checked_draft(request, policy, editor, edit)
                    if _is_agreed(request, losses := losses_of(policy, draft)):
                        return _save(request, policy, draft, number, losses)
            except Refused as refusal:
                problem = str(refusal)
        if policy and (not is_posted or edit.changes or losses.hidden_terms):
            record_hidden_terms_viewed(request.user, policy)
        title = f"{policy} policy" if policy else "New policy"
        shown = {"policy": policy, "editor": editor, "problem": problem, "summary": summary_of(editor.start)}
        presets = {} if policy else {"presets": PURPOSES, "preset": _preset(request)}
        return self.page(request, "edit", title, days=REPLAY_DAYS, losses=losses, edit=edit, **shown, **presets)

    def versions(self, request: SignedInRequest, policy_id: int) -> HttpResponse:
        policy = get_object_or_404(Policy, pk=policy_id)
        return self.page(request, "versions", f"Versions of {policy}", policy=policy, versions=history(policy))

    def roll_back(self, request: SignedInRequest, policy_id: int, number: int) -> HttpResponse:
        policy = get_object_or_404(Policy, pk=policy_id)
        try:
            version = get_object_or_404(policy.versions.all(), number=number)
            lacks = [f"Version {number} has no record of its terms always hidden, so they stay as they are."]
            words = f"Roll back to version {number}", f"Rolled back to version {number}"
            return self.confirm(request, policy, draft_from(version), *words, lacks * (version.hidden_terms is None))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("admin:sessions_app_policy_history", policy.pk)

    def import_file(self, request: SignedInRequest) -> HttpResponse:
        problem = None
        if request.method == "POST":
            try:
                policy, name = _find(request.POST.get("policy")), request.POST.get("name", "").strip()
                content = request.POST.get("content", "").encode() or _uploaded(request)
                draft, lacks, text = import_policy(content, policy, name)
                carried = {"policy": policy.pk if policy else "", "name": draft.name, "content": text}
                return self.confirm(request, policy, draft, "Import", "Imported from a file", lacks, **carried)
            except Refused as refusal:
                problem = refusal
        return self.page(request, "import", "Import a policy", policies=Policy.objects.all(), problem=problem)

    def confirm(
        self,
        request: SignedInRequest,
        policy: Policy | None,
        draft: Draft,
        verb: str,
        remark: str,
        lacks: Sequence[str],
        /,
        **carried: Any,
    ) -> HttpResponse:
        """Show the difference, and save once it has been confirmed."""
        check_draft(draft, policy)
        losses, problem = losses_of(policy, draft), None
        hidden = {"based_on": policy.current.number if policy else 0, "agreed": losses.agreement, **carried}
        if "based_on" in request.POST:
            if request.POST["based_on"] != str(hidden["based_on"]):
                problem = "The policy was saved in the meantime. This is what would change now."
            elif not losses or request.POST.get("agreed") == losses.agreement:
                return _save(request, policy, draft, hidden["based_on"], losses, remark)
        if policy and losses.hidden_terms:
            record_hidden_terms_viewed(request.user, policy)
        changes = difference(policy.current if policy else NEW, draft)
        title = f"{verb}: {policy or draft.name}"
        shown = {"changes": changes, "summary": summary_of(draft.rules), "preset": DEFAULT_PRESET, "lacks": lacks}
        return self.page(
            request, "confirm", title, policy=policy, hidden=hidden, verb=verb, losses=losses, problem=problem, **shown
        )

    def page(self, request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"title": title}
        return render(request, f"policies/{name}.html", context)


def _export(request: SignedInRequest, policy_id: int) -> HttpResponse:
    policy = get_object_or_404(Policy, pk=policy_id)
    name = f"{slugify(policy.name) or 'camp'}-policy.json"
    headers = {"Content-Type": "application/json", "Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(export_policy(policy), headers=headers)


def _try_it(request: SignedInRequest) -> HttpResponse:
    rules = _editor(None, request, request.POST).rules()
    turns = try_conversation(rules, request.POST.get("conversation", ""))
    return JsonResponse({"turns": turns, "summary": summary_of(rules)})


def _what_if(request: SignedInRequest) -> HttpResponse:
    policy, days = _find(request.POST.get("policy")), request.POST.get("days", "")
    if days not in REPLAY_DAYS:
        raise Refused(f"A replay covers one of these numbers of days: {', '.join(REPLAY_DAYS)}.")
    rules = _editor(policy, request, request.POST).rules()
    job = start_replay(request.user, policy, rules, int(days), all_policies=request.POST.get("scope") == "all")
    return started(job)


def _read_terms(request: SignedInRequest) -> HttpResponse:
    """A file's terms go into the box, where the admin sees them before saving."""
    terms = read_term_file(_uploaded(request))
    if not terms:
        raise Refused("This file holds no terms.")
    merged = dict.fromkeys([*read_terms(request.POST.get("existing", "")), *terms])
    return JsonResponse({"text": write_terms(list(merged)), "count": len(terms)})


def _checked_draft(request: HttpRequest, policy: Policy | None, editor: PolicyEditor, edit: Edit) -> Draft:
    if edit.problem:
        raise Refused(edit.problem)
    draft = editor.draft()
    # A released program's form says only which version it was made from, which is too little to merge by.
    if policy and FIELD not in request.POST and editor.settings.cleaned_data["based_on"] != policy.current.number:
        raise Refused(f"Version {policy.current.number} was saved in the meantime. Saving this form would undo that.")
    check_draft(draft, policy)
    return draft


def _is_agreed(request: HttpRequest, losses: Losses) -> bool:
    """A form without the field is a released program's, which is stopped only from erasing sessions."""
    if "agreed" not in request.POST:
        return not losses.sessions
    return not losses or losses.agreement in request.POST.getlist("agreed")


def _save(
    request: SignedInRequest, policy: Policy | None, draft: Draft, based_on: int, losses: Losses, remark: str = ""
) -> HttpResponse:
    with _second_officer(request.user, policy, losses):
        saved = save_policy(request.user, policy.pk if policy else None, draft, based_on if policy else 0, remark)
    removed = " and ".join(losses.in_counts())
    undo = f" It removed {removed}. A rollback to version {based_on} restores that." if removed else ""
    messages.success(request, f"Saved as version {saved.current.number}. It applies from the next message.{undo}")
    return redirect("admin:sessions_app_policy_change", saved.pk)


def _second_officer(user: User, policy: Policy | None, losses: Losses) -> AbstractContextManager[object]:
    """Shorter retention erases stored sessions, now or later."""
    if not (policy and losses.days and past_retention(policy, 0).exists()):
        return nullcontext()
    summary = f"Erase the sessions of the policy {policy} after {losses.days} days, {losses.sessions} of them at once"
    return approved(user, Act(Kind.RETENTION, {"policy": policy.pk, "days": losses.days}, None, summary))


def _editor(policy: Policy | None, request: HttpRequest, data: QueryDict | None) -> PolicyEditor:
    if policy:
        return PolicyEditor(draft_of(policy), policy.current.number, data)
    return PolicyEditor(Draft("", PRESETS[_preset(request)]), 0, data)


def _preset(request: HttpRequest) -> str:
    """A form that names none is a released program's, whose new policies start from General."""
    is_posted = request.method == "POST"
    name = request.POST.get("preset", "General") if is_posted else request.GET.get("preset", DEFAULT_PRESET)
    if name not in PRESETS:
        raise Http404
    return name


def _find(policy_id: int | str | None) -> Policy | None:
    if policy_id and not str(policy_id).isdecimal():
        raise Http404
    return get_object_or_404(Policy, pk=policy_id) if policy_id else None


def _uploaded(request: HttpRequest) -> bytes:
    file = request.FILES.get("file")
    if file is None or (file.size or 0) > LARGEST_FILE:
        raise Refused("Choose a file of up to 1 MB.")
    return bytes(file.read())
