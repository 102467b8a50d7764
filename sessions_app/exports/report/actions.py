"""Writing the evidence report as a file."""

import json
from base64 import b64encode
from dataclasses import asdict
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from sessions_app import audit
from sessions_app.core import jobs
from sessions_app.core.periods import Period
from sessions_app.core.spreadsheets import to_csv
from sessions_app.exports.report.selectors import Report, Row, evidence_report
from sessions_app.models import Job


def _as_page(report: Report) -> str:
    scripts = [_static("plotly/plotly.min.js"), _static("exports/report.js")]
    context = {
        "report": report,
        "charts": [asdict(table) for table in report.tables if table.chart and table.rows],
        "style": _static("exports/report.css"),
        "scripts": scripts,
        "hashes": [b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    }
    return render_to_string("exports/report.html", context)


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def _as_csv(report: Report) -> str:
    rows: list[Row] = [
        ["Evidence report (times in UTC)"],
        ["From", report.start],
        ["To", report.end],
        ["Made at", report.made_at],
        ["Made by", report.made_by],
        ["Audit trail", report.chain["words"]],
        ["Audit rows", report.chain["rows"]],
        ["Last digest", report.chain["last_digest"]],
    ]
    if report.limited_to:
        rows.append(["Limited to", report.limited_to])
    for table in report.tables:
        rows += [[], [table.title], [*table.columns], *table.rows]
    return to_csv(rows)


def _as_json(report: Report) -> str:
    tables = {
        table.title: [dict(zip(table.columns, row, strict=True)) for row in table.rows] for table in report.tables
    }
    return json.dumps({**vars(report), "tables": tables}, ensure_ascii=False, indent=2)


FORMATS = {
    "html": ("text/html; charset=utf-8", _as_page),
    "csv": ("text/csv; charset=utf-8", _as_csv),
    "json": ("application/json", _as_json),
}


def start_report(user: User, period: Period, file_format: str) -> Job:
    request = {"start": str(period.start), "end": str(period.end), "format": file_format}
    return jobs.start_job(user, Job.Kind.EVIDENCE, request)


def write_report(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    asked = job.request
    period = Period(date.fromisoformat(asked["start"]), date.fromisoformat(asked["end"]))
    report = evidence_report(job.owner, period, progress)
    content_type, write = FORMATS[asked["format"]]
    file = jobs.file_result(f"camp-evidence-{period.start}-{period.end}.{asked['format']}", content_type, write(report))
    audit.record(audit.Action.EXPORTED, job.owner, export="Evidence report", **asked)
    return {**file, "message": report.chain["words"], "is_fault": not report.chain["intact"]}
