import logging

from django.conf import settings

from sessions_app.providers import ProviderConfig
from sessions_app.providers.builtin import start_download

logger = logging.getLogger(__name__)


def fetch_trial_model(config: ProviderConfig) -> None:
    """Start fetching the built-in model in the background, if it is the one in use."""
    if config.kind == "builtin":
        start_download(config, settings.CAMP_MODELS_DIR, logger.info)
