from contextlib import suppress
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from engine import entity_type
from sessions_app.core.admin import EditAdmin, EditForm
from sessions_app.core.blocked_values import removals
from sessions_app.core.edits import one_edit_at_a_time
from sessions_app.core.errors import Refused
from sessions_app.files import read_file
from sessions_app.files.names import stem_in_words
from sessions_app.knowledge.actions import ScreenedArticle, delete_article, save_article, screen_article
from sessions_app.models import Article, Team
from sessions_app.templatetags.camp import when


class Overtaken(Exception):
    """Another save came while the text was being screened, so the form must be checked again."""


class PublicValuesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def clean(self, value: Any) -> list[str]:
        """The choices are known only after screening, and saving drops any tick that is not among them."""
        return [ticked.replace("\r\n", "\n") for ticked in value or ()]


class ArticleForm(EditForm):
    title = forms.CharField(max_length=200, required=False)
    text = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 10}),
        help_text="Stored searchable, not encrypted. Blocked values, such as card numbers, are removed on saving.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        help_text="Text, HTML, an e-mail, .docx, .xlsx or a text PDF. Its text replaces the text above.",
    )
    public = PublicValuesField(
        label="Public values",
        required=False,
        help_text="Tick what is public or wrongly detected, and it is sent as it stands. "
        "The others are screened and scored like an agent's words.",
    )
    # A digest of the values that the form last warned of.
    warned_of = forms.CharField(required=False, widget=forms.HiddenInput)
    screened: ScreenedArticle
    is_warning = False
    named_by = "title"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["public"] = self.instance.public_values
        own = [self.instance.team] if self.instance.pk else []
        self.fields["team"].queryset = Team.on_offer(own)  # type: ignore[attr-defined]
        passages = self.instance.passages.order_by("pk") if self.instance.pk else ()
        self._offer({value: kind for passage in passages for value, kind in passage.detected.items()})

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors.keys() - {"team"}:
            return given
        try:
            if file := given["file"]:
                file.seek(0)
                given["text"] = read_file(file.name, file.read())
                given["title"] = given["title"] or stem_in_words(PurePath(file.name).stem)[:200]
            self.screened = screen_article(given["title"], given["text"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        given |= {"title": self.screened.title.text, "text": self.screened.text.text}
        personal = self.screened.personal
        self._offer(personal)
        digest = sha256(repr(sorted(personal)).encode()).hexdigest()
        # If the form comes back, it holds the file's text and no blocked value.
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data.update({"title": given["title"], "text": given["text"], "warned_of": digest})
        if personal.keys() - set(given["public"]) and given["warned_of"] != digest:
            self.is_warning = True
            raise forms.ValidationError(
                "This article holds what looks like personal data, listed below under Public values. It would be "
                "stored unencrypted, for the whole team to read. Edit out what is a customer's, tick what is public, "
                f"and save again. {removals(self.screened.removed)}"
            )
        return given

    def rivals(self) -> QuerySet[Article]:
        """Nothing is chosen by its title, so only a whole copy is refused."""
        return Article.objects.filter(team=self.cleaned_data.get("team"), text=self.cleaned_data.get("text"))

    def _offer(self, personal: dict[str, str]) -> None:
        choices = [(value, f"{value} ({entity_type(kind).label})") for value, kind in personal.items()]
        self.fields["public"].choices = choices  # type: ignore[attr-defined]


class ArticleAdmin(EditAdmin):
    form = ArticleForm
    fields = ("team", "title", "text", "file", "public", "warned_of")
    list_display = ("title", "team", "last_saved")
    list_select_related = ("team",)
    ordering = ("team__name", "title")

    @admin.display(ordering="updated_at")
    def last_saved(self, article: Article) -> str:
        return when(article.updated_at)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        """A plain list of teams, without the links that open pop-ups."""
        if db_field.name == "team":
            kwargs |= {"empty_label": "Choose a team", "help_text": "Only its members get it. Add a team under Teams."}
        return db_field.formfield(**kwargs)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> Any:
        """Outside a transaction, which would hold up every chat on SQLite while the text is screened."""
        while True:
            with suppress(Overtaken):
                return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined]

    def save_model(self, request: Any, obj: Article, form: ArticleForm, change: bool) -> None:
        with one_edit_at_a_time():
            if change and not Article.objects.filter(pk=obj.pk, updated_at=obj.updated_at).exists():
                raise Overtaken
            save_article(request.user, obj.team, form.screened, form.cleaned_data["public"], obj)
        self.message_user(request, f"Saved. {removals(form.screened.removed)}")

    def delete_model(self, request: Any, obj: Article) -> None:
        delete_article(request.user, obj)

    # Django's own log and messages would copy the title to where no edit reaches it.
    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        return None

    log_change = log_deletions = log_addition

    def response_change(self, request: HttpRequest, obj: Article, *args: Any) -> HttpResponse:
        if "_continue" in request.POST:
            return redirect("admin:sessions_app_article_change", obj.pk)
        return redirect("admin:sessions_app_article_changelist")

    response_add = response_change  # type: ignore[assignment]

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: int) -> HttpResponse:
        self.message_user(request, "Deleted.")
        return redirect("admin:sessions_app_article_changelist")
