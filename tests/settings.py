import atexit
import gc
import os
import shutil
import tempfile
from contextlib import ExitStack

from tests.services import MASTER_KEY, Postgres, Redis, missing_servers

gc.set_threshold(50_000)  # as the camp command does

for name in [name for name in os.environ if name.startswith("CAMP_") and not name.startswith("CAMP_TEST_")]:
    del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)

os.environ["CAMP_DATA_DIR"] = tempfile.mkdtemp(prefix="camp-tests-")
atexit.register(shutil.rmtree, os.environ["CAMP_DATA_DIR"], ignore_errors=True)
os.environ["CAMP_MASTER_KEY"] = MASTER_KEY
# Playwright leaves an event loop running in the thread that runs the tests.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

ON_SERVERS = bool(os.environ.get("CAMP_TEST_SERVERS")) and not missing_servers()
if ON_SERVERS:
    servers = ExitStack()
    atexit.register(servers.close)
    os.environ["DATABASE_URL"] = servers.enter_context(Postgres()).url
    os.environ["REDIS_URL"] = servers.enter_context(Redis()).url

from camp_site.settings import *  # noqa: E402, F403
from camp_site.settings import CAMP_DATA_DIR, DATABASES  # noqa: E402

if ON_SERVERS:
    # Servers that the tests start get their own. Here, each test is one long transaction.
    del os.environ["DATABASE_URL"], os.environ["REDIS_URL"]
    DATABASES["default"]["OPTIONS"]["options"] = "-c idle_in_transaction_session_timeout=0"
else:
    DATABASES["default"]["TEST"] = {"NAME": CAMP_DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
