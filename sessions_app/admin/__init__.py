from django.contrib.auth.models import User

from sessions_app.admin.base import CampAdminSite
from sessions_app.admin.users import UserAdmin

site = CampAdminSite()
site.register(User, UserAdmin)
