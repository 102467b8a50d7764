from django.db import models

from sessions_app.models.sessions import ChatSession


class WordList(models.Model):
    """The distinct words of a session's messages, under its own key, for its owner's search."""

    session = models.OneToOneField(ChatSession, models.CASCADE, primary_key=True, related_name="word_list")
    sealed_words = models.BinaryField()

    def __str__(self) -> str:
        return f"Words of {self.session_id}"
