from base64 import b64decode
from uuid import UUID

from celery import shared_task

from sessions_app.audit import actions as trail
from sessions_app.core import jobs
from sessions_app.exports.fine_tuning import actions
from sessions_app.exports.report import actions as report
from sessions_app.models import Job
from sessions_app.pipeline import answering, claims, screening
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
    Job.Kind.FINE_TUNING: actions.write_data_set,
}


@shared_task(name="camp.screen")
def screen(session_id: str, client_id: str, sealed_text: str, replaces: int | None) -> None:
    screening.screen_submitted(UUID(session_id), UUID(client_id), b64decode(sealed_text), replaces)


@shared_task(name="camp.answer")
def answer(session_id: str) -> None:
    answering.answer_waiting_turns(UUID(session_id))


@shared_task(name="camp.sweep")
def sweep() -> None:
    claims.sweep()
    jobs.sweep_jobs()


@shared_task(name="camp.job")
def job(job_id: str) -> None:
    jobs.run_job(UUID(job_id), WORKS)


@shared_task(name="camp.retention")
def retention() -> None:
    erasure.apply_retention()
