from django.contrib.auth.models import User
from django.db.models import QuerySet

from sessions_app.models import Job
from sessions_app.roles import roles_of


def own_jobs(user: User) -> QuerySet[Job]:
    roles = roles_of(user)
    kinds = [kind for kind in Job.Kind if (roles.admin if kind is Job.Kind.WHAT_IF else roles.compliance)]
    return Job.objects.filter(owner=user, kind__in=kinds)
