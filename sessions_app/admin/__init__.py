from django.contrib.auth.models import User

from sessions_app.admin.articles import ArticleAdmin
from sessions_app.admin.base import CampAdminSite
from sessions_app.admin.connections import ConnectionAdmin
from sessions_app.admin.corrections import CorrectionAdmin
from sessions_app.admin.policies import PolicyAdmin
from sessions_app.admin.teams import TeamAdmin
from sessions_app.admin.users import UserAdmin
from sessions_app.models import Article, Connection, Correction, Policy, Team

site = CampAdminSite()
site.register(User, UserAdmin)
site.register(Policy, PolicyAdmin)
site.register(Connection, ConnectionAdmin)
site.register(Correction, CorrectionAdmin)
site.register(Team, TeamAdmin)
site.register(Article, ArticleAdmin)
