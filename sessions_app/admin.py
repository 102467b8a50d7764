from django.contrib.auth.models import User

from sessions_app.accounts.team_admin import TeamAdmin
from sessions_app.accounts.user_admin import UserAdmin
from sessions_app.admin_site import CampAdminSite
from sessions_app.chat.corrections.admin import CorrectionAdmin
from sessions_app.delivery.admin import RecipientAdmin
from sessions_app.gateway.admin import ApiKeyAdmin
from sessions_app.knowledge.admin import ArticleAdmin
from sessions_app.models import ApiKey, Article, Connection, Correction, DailyUsage, Policy, Price, Recipient, Team
from sessions_app.ops.connection_admin import ConnectionAdmin
from sessions_app.ops.usage.admin import PriceAdmin, UsageAdmin
from sessions_app.policies.admin import PolicyAdmin

site = CampAdminSite()
site.register(User, UserAdmin)
site.register(Policy, PolicyAdmin)
site.register(Connection, ConnectionAdmin)
site.register(DailyUsage, UsageAdmin)
site.register(Price, PriceAdmin)
site.register(Correction, CorrectionAdmin)
site.register(Team, TeamAdmin)
site.register(Article, ArticleAdmin)
site.register(ApiKey, ApiKeyAdmin)
site.register(Recipient, RecipientAdmin)
