import os
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from sessions_app.models import ChatSession, Connection
from sessions_app.providers import Provider, ProviderConfig, config_from_environment, provider_for
from sessions_app.providers.builtin import download_status


def default_config() -> ProviderConfig:
    try:
        return config_from_environment(os.environ)
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def config_of(connection: Connection | None) -> ProviderConfig:
    return connection.config if connection else default_config()


def provider_of(session_id: UUID) -> Provider:
    """Read afresh for each turn, so that an admin's change applies at once."""
    session = ChatSession.objects.select_related("tested_provider", "policy__provider").defer("sealed_state")
    found = session.get(pk=session_id)
    return provider_for(config_of(found.tested_provider or found.policy.provider), settings.CAMP_MODELS_DIR)


def model_status(config: ProviderConfig) -> dict[str, Any]:
    if config.kind != "builtin":
        return {"trial": False, "name": config.model, "state": "ready", "percent": 100, "detail": ""}
    return {"trial": True, "name": config.model, **asdict(download_status(config, settings.CAMP_MODELS_DIR))}
