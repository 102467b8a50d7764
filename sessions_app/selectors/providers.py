import os
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from sessions_app.providers import Provider, ProviderConfig, config_from_environment, provider_for
from sessions_app.providers.builtin import download_status


def default_config() -> ProviderConfig:
    try:
        return config_from_environment(os.environ)
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def default_provider() -> Provider:
    return provider_for(default_config(), settings.CAMP_MODELS_DIR)


def model_status() -> dict[str, Any]:
    config = default_config()
    if config.kind != "builtin":
        return {"trial": False, "name": config.model, "state": "ready", "percent": 100, "detail": ""}
    return {"trial": True, "name": config.model, **asdict(download_status(config, settings.CAMP_MODELS_DIR))}
