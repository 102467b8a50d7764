import os
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession, Connection, ConnectionTest
from sessions_app.providers import Kind, Provider, ProviderConfig, config_from_environment, provider_for
from sessions_app.providers.builtin import download_status


def default_config() -> ProviderConfig:
    try:
        return config_from_environment(os.environ)
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def config_of(connection: Connection | None) -> ProviderConfig:
    return connection.config if connection else default_config()


def provider_in(session: ChatSession) -> Provider:
    config = _tested_config(session.id) if session.is_test else config_of(session.policy.provider)
    return provider_for(config, settings.CAMP_MODELS_DIR)


def _tested_config(session_id: UUID) -> ProviderConfig:
    if not (test := ConnectionTest.objects.filter(pk=session_id).first()):
        raise Refused("The test was interrupted. Test the connection again.")
    tested = test.settings
    return ProviderConfig(Kind(tested.pop("kind")), **tested)


def model_status(config: ProviderConfig) -> dict[str, Any]:
    if config.kind != "builtin":
        return {"trial": False, "name": config.model, "state": "ready", "percent": 100, "detail": ""}
    return {"trial": True, "name": config.model, **asdict(download_status(config, settings.CAMP_MODELS_DIR))}
