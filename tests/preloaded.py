"""What tests.processes loads once. Nothing here may read a setting that a test varies, as huggingface_hub does."""

import gc
from importlib import import_module

from engine import CAMPSession

LIBRARIES = [
    "argon2",
    "celery.app.base",
    "celery.worker",
    "chardet",
    "django.contrib.admin",
    "django.core.management",
    "django.db.migrations",
    "django.db.models",
    "django.forms",
    "django.http",
    "django.template",
    "limits",
    "markdown_it",
    "openai",
    "openai.resources.chat",
    "openpyxl",
    "prometheus_client",
    "psycopg",
    "pypdf",
    "redis",
    "requests_oauth2client",
    "uvicorn",
]
# Rules are compiled, and the lists for languages and stand-ins are read, when a message first needs them.
FIRST_MESSAGES = [
    "My name is Michael Torres, and my SSN is 512-34-7891. I bank with Chase, account ending in 4872.",
    "I live in Austin, Texas, and was born on 3 May 1980. Call 512-555-0142 or write to m.torres@example.org.",
]

gc.set_threshold(50_000)  # as the camp command does
for library in LIBRARIES:
    import_module(library)
for message in FIRST_MESSAGES:
    CAMPSession.wrap(str).chat(message)
gc.freeze()
