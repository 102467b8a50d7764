"""The tasks that serve several features: jobs, and the sweep for lost work."""

from uuid import UUID

from celery import shared_task

from sessions_app.approvals import actions as approvals
from sessions_app.audit import actions as trail
from sessions_app.core import form_notes, jobs
from sessions_app.delivery import outbox
from sessions_app.exports.fine_tuning import actions as fine_tuning
from sessions_app.exports.report import actions as report
from sessions_app.models import Job, Tally
from sessions_app.ops.connections import forget_ended_tests
from sessions_app.ops.usage.counting import count_requests
from sessions_app.pipeline import claims, exposure, word_lists
from sessions_app.policies import what_if
from sessions_app.privacy import actions as people
from sessions_app.privacy import erasure

WORKS: dict[str, jobs.Work] = {
    Job.Kind.ACCESS_REQUEST: people.export_access_request,
    Job.Kind.ERASURE: erasure.erase_as_job,
    Job.Kind.WHAT_IF: what_if.replay,
    Job.Kind.VERIFY_AUDIT: trail.run_verification,
    Job.Kind.AUDIT_EXPORT: trail.run_export,
    Job.Kind.EVIDENCE: report.write_report,
    Job.Kind.FINE_TUNING: fine_tuning.write_data_set,
}


@shared_task(name="camp.sweep")
def sweep() -> None:
    claims.sweep()
    jobs.sweep_jobs()
    approvals.expire()
    form_notes.sweep_notes()
    forget_ended_tests()
    outbox.forget_old()
    exposure.read_old_ledgers()
    Tally.catch_up()
    count_requests()
    word_lists.list_words()


@shared_task(name="camp.job")
def job(job_id: str) -> None:
    jobs.run_job(UUID(job_id), WORKS)
