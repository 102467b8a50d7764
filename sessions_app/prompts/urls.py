from django.urls import path

from sessions_app.prompts import views

urlpatterns = [
    path("prompts/", views.listing, name="prompts"),
    path("prompts/new/", views.new, name="prompt-new"),
    path("prompts/<int:prompt_id>/", views.change, name="prompt"),
    path("prompts/<int:prompt_id>/delete/", views.delete, name="prompt-delete"),
    path("chat/prompts/", views.menu, name="chat-prompts"),
    path("chat/prompts/<int:prompt_id>/", views.template),
]
