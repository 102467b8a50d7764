from typing import Any

from django.http import HttpRequest

from sessions_app.core.roles import roles_of


class ForAdmins:
    """The role decides, not Django's per-model permissions. Nothing that the record refers to can be deleted."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return roles_of(request.user).admin

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
