from django.urls import path

from sessions_app.accounts import views

urlpatterns = [
    path("", views.home, name="home"),
    path("login/", views.sign_in, name="login"),
    path("logout/", views.sign_out, name="logout"),
    path("signed-in/", views.signed_in, name="signed-in"),
    path("password/", views.change_password, name="password"),
]
