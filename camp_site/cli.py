"""The `camp` command."""

import atexit
import gc
import os
import sys
import tempfile

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from engine.detection import BadRecognizer, ModelUnavailable


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "camp_site.settings"
    # Whatever CAMP writes (keys, database, exports) is for its own user alone.
    os.umask(0o077)
    # Imports make many objects and little garbage. Collecting them took a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        _require_writable_data_folder()
        execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, ModelUnavailable, BadRecognizer) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _require_writable_data_folder() -> None:
    folder = settings.CAMP_DATA_DIR
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder} ({error.strerror}). Set CAMP_DATA_DIR to a writable folder."
        ) from None
