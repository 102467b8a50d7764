from django.urls import path

from sessions_app.knowledge import views

urlpatterns = [
    path("articles/<int:article_id>/", views.page, name="article"),
]
