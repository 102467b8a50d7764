"""The models that CAMP can talk to. Plain Python: nothing here reads Django's settings or models."""

from sessions_app.providers.base import Provider
from sessions_app.providers.config import ConfigError, Kind, ProviderConfig, config_from_environment
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import Ending, Piece, ToolCallPiece
from sessions_app.providers.registry import provider_for

__all__ = [
    "ConfigError",
    "Ending",
    "Kind",
    "Piece",
    "Provider",
    "ProviderConfig",
    "ProviderError",
    "ToolCallPiece",
    "config_from_environment",
    "provider_for",
]
