from django.urls import path

from sessions_app.files import views

urlpatterns = [
    path("chat/files/", views.read, name="chat-files"),
]
