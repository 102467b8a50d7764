"""The three roles. Each is a Django group, and they add up."""

from dataclasses import dataclass
from enum import StrEnum

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet


class Role(StrEnum):
    SUPPORT = "Support"
    COMPLIANCE = "Compliance"
    ADMIN = "Admin"


@dataclass(frozen=True)
class Roles:
    support: bool = False
    compliance: bool = False
    admin: bool = False

    @property
    def oversees(self) -> bool:
        return self.compliance or self.admin

    @property
    def names(self) -> list[str]:
        return [role for role in Role if getattr(self, role.lower())]


def roles_of(user: User | AnonymousUser) -> Roles:
    if not user.is_active:
        return Roles()
    held = set(Role) if user.is_superuser else set(user.groups.values_list("name", flat=True))
    return Roles(Role.SUPPORT in held, Role.COMPLIANCE in held, Role.ADMIN in held)


def holders_of(*roles: str) -> QuerySet[User]:
    """The active users for whom `roles_of` gives any of these."""
    return User.objects.filter(Q(groups__name__in=roles) | Q(is_superuser=True), is_active=True).distinct()
