import logging

from django.conf import settings

from sessions_app.providers.builtin import start_download
from sessions_app.selectors.providers import default_config

logger = logging.getLogger(__name__)


def fetch_trial_model() -> None:
    """Start fetching the built-in model in the background, if it is the one in use."""
    config = default_config()
    if config.kind == "builtin":
        start_download(config, settings.CAMP_MODELS_DIR, logger.info)
