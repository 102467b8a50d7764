from django.contrib.auth.models import User
from django.db.models import QuerySet

from sessions_app.core.roles import roles_of
from sessions_app.models import Job

FOR_ADMINS = {Job.Kind.WHAT_IF, Job.Kind.VERIFY_AUDIT}
FOR_COMPLIANCE = set(Job.Kind) - {Job.Kind.WHAT_IF}


def own_jobs(user: User) -> QuerySet[Job]:
    roles = roles_of(user)
    kinds = [*(FOR_ADMINS if roles.admin else ()), *(FOR_COMPLIANCE if roles.compliance else ())]
    return Job.objects.filter(owner=user, kind__in=kinds)
