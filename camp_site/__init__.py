"""Wiring: settings, routes, the ASGI and Celery applications, and the `camp` command."""

from camp_site import alert_checks, checks
from camp_site.celery import app as celery_app

__all__ = ["alert_checks", "celery_app", "checks"]
