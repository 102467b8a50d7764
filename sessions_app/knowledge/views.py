from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.knowledge.selectors import readable_articles


@for_support
def page(request: SignedInRequest, article_id: int) -> HttpResponse:
    article = get_object_or_404(readable_articles(request.user).select_related("team"), pk=article_id)
    return render(request, "knowledge/article.html", {"article": article})
