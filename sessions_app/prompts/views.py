from contextlib import suppress
from dataclasses import asdict

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from engine import entity_type
from sessions_app.core import edits
from sessions_app.core.access import SignedInRequest, for_support, requires
from sessions_app.core.blocked_values import removals
from sessions_app.core.errors import Refused
from sessions_app.models import SavedPrompt
from sessions_app.prompts import fields
from sessions_app.prompts.actions import Overtaken, ScreenedPrompt, delete_prompt, save_prompt
from sessions_app.prompts.forms import PromptForm
from sessions_app.prompts.selectors import deletable_prompts, editable_prompts, in_order, menu_for, usable_prompts

GONE = "This prompt has been deleted, or is no longer shared with you."

for_authors = requires(lambda roles: roles.support or roles.admin)


@for_support
def menu(request: SignedInRequest) -> HttpResponse:
    return JsonResponse({"prompts": menu_for(request.user)})


@for_support
def template(request: SignedInRequest, prompt_id: int) -> HttpResponse:
    if prompt := usable_prompts(request.user).filter(pk=prompt_id).first():
        return JsonResponse(asdict(fields.parse(prompt.wording.text)))
    return JsonResponse({"error": GONE}, status=404)


@for_authors
def listing(request: SignedInRequest) -> HttpResponse:
    editable = editable_prompts(request.user)
    readable = usable_prompts(request.user)
    context = {
        "prompts": in_order(readable),
        "editable": set(editable.values_list("pk", flat=True)),
        "unreadable": deletable_prompts(request.user).exclude(pk__in=readable).order_by("pk"),
    }
    return render(request, "prompts/list.html", context)


@for_authors
def new(request: SignedInRequest) -> HttpResponse:
    original = request.GET.get("copy", "")[:9]
    copied = usable_prompts(request.user).filter(pk=original).first() if original.isdecimal() else None
    return _form_page(request, None, copied)


@for_authors
def change(request: SignedInRequest, prompt_id: int) -> HttpResponse:
    while prompt := editable_prompts(request.user).filter(pk=prompt_id).first():
        with suppress(Overtaken):
            return _form_page(request, prompt)
    if not edits.opening_of(request):
        raise Http404
    form = PromptForm(request.user, None, request.POST)
    form.add_error(None, f"{GONE} Save again to keep your text as a new prompt.")
    return render(request, "prompts/edit.html", {"form": form})


@for_authors
def delete(request: SignedInRequest, prompt_id: int) -> HttpResponse:
    prompt = get_object_or_404(deletable_prompts(request.user), pk=prompt_id)
    if request.method != "POST":
        may_read = editable_prompts(request.user).filter(pk=prompt_id).exists()
        return render(request, "prompts/delete.html", {"prompt": prompt, "may_read": may_read})
    delete_prompt(request.user, prompt)
    messages.success(request, "Deleted.")
    return redirect("prompts")


def _form_page(request: SignedInRequest, prompt: SavedPrompt | None, copied: SavedPrompt | None = None) -> HttpResponse:
    form = PromptForm(request.user, prompt)
    edit = edits.Edit(request, [form] if prompt else [])
    if request.method == "POST":
        form = PromptForm(request.user, prompt, edit.merge(request.POST))
        if edit.problem:
            form.add_error(None, edit.problem)
        if form.is_valid():
            try:
                save_prompt(request.user, form.chosen_audience, form.screened, prompt)
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                _report(request, form.screened)
                return redirect("prompts")
    elif copied:
        form.initial = copied.wording._asdict()
    return render(request, "prompts/edit.html", {"form": form, "edit": edit, "prompt": prompt})


def _report(request: SignedInRequest, screened: ScreenedPrompt) -> None:
    """In types and counts, since messages travel in a cookie."""
    messages.success(request, f"Saved. {removals(screened.removed)}")
    if found := ", ".join(f"{entity_type(kind).label} ({count})" for kind, count in screened.personal.items()):
        advice = "If that is a customer’s, put a field in its place."
        messages.warning(request, f"The prompt holds what looks like personal data: {found}. {advice}")
