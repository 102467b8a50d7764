from django.urls import path

from sessions_app.accounts import views
from sessions_app.accounts.sso import views as sso
from sessions_app.accounts.two_step import views as two_step

urlpatterns = [
    path("", views.home, name="home"),
    path("login/", views.sign_in, name="login"),
    path("login/code/", two_step.second_step, name="second-step"),
    path("login/sso/", sso.start, name="sso"),
    path("login/sso/callback/", sso.callback, name="sso-callback"),
    path("logout/", views.sign_out, name="logout"),
    path("signed-in/", views.signed_in, name="signed-in"),
    path("password/", views.change_password, name="password"),
    path("two-step/", two_step.manage, name="two-step"),
    path("two-step/set-up/", two_step.set_up, name="two-step-set-up"),
]
