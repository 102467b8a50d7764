from django.db import models
from django.urls import reverse

from sessions_app.models.teams import Team


class Article(models.Model):
    """A team's help text. It is stored searchable, not encrypted, so it never holds a blocked value."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="articles")
    title = models.CharField(max_length=200)
    text = models.TextField()
    # What an admin approved to be sent as it stands, such as the company's own address.
    public_values = models.JSONField(default=list, blank=True)
    updated_at = models.DateTimeField("last saved", auto_now=True)

    def __str__(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return f"<Article {self.pk}>"

    def get_absolute_url(self) -> str:
        return reverse("article", args=[self.pk])


class Passage(models.Model):
    """The unit of retrieval. Its full-text index is in search_schema.py."""

    LONGEST = 700

    article = models.ForeignKey(Article, models.CASCADE, related_name="passages")
    # The article's, repeated because an index covers one table.
    title = models.CharField(max_length=200, blank=True)
    text = models.TextField()
    # Each value's type, as detected in the whole article. Alone, a passage may lack the heading that gave one away.
    detected = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Passage {self.pk} of article {self.article_id}"
