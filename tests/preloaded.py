"""What tests.processes loads once. Nothing here may read a setting that a test varies, as huggingface_hub does."""

import gc
from importlib import import_module

from engine.detection import load_detector

LIBRARIES = [
    "bs4",
    "celery.app.base",
    "celery.worker",
    "django.core.management",
    "django.db.migrations",
    "django.db.models",
    "django.forms",
    "django.http",
    "django.template",
    "openai",
    "openai.resources.chat",
    "psycopg",
    "pypdf",
    "redis",
    "uvicorn",
]

gc.set_threshold(50_000)  # as the camp command does
for library in LIBRARIES:
    import_module(library)
load_detector()
gc.freeze()
