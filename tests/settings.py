import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("CAMP_") and not name.startswith("CAMP_TEST_")]:
    del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)

os.environ["CAMP_DATA_DIR"] = tempfile.mkdtemp(prefix="camp-tests-")
atexit.register(shutil.rmtree, os.environ["CAMP_DATA_DIR"], ignore_errors=True)
os.environ["CAMP_MASTER_KEY"] = "a master key for tests alone"
# Playwright leaves an event loop running in the thread that runs the tests.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from camp_site.settings import *  # noqa: E402, F403
from camp_site.settings import CAMP_DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": CAMP_DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
