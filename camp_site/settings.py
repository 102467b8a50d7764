"""Django settings, read from the environment. docs/operator.md lists the variables."""

import os
from contextlib import suppress
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from django.utils.functional import lazystr

from camp_site import sign_on
from camp_site.proxy import public_origin
from sessions_app.core.encryption import SigningSecret


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def _seconds(name: str, default: float) -> float:
    with suppress(ValueError):
        if 1 <= (seconds := float(os.environ.get(name) or default)) <= 3600:
            return seconds
    raise ImproperlyConfigured(f"{name} must be a number of seconds from 1 to 3600.")


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()


def _on_or_off(name: str) -> bool | None:
    """None for what is neither, which a system check then names."""
    word = _text(name).lower()
    return True if word in ("1", "true", "yes", "on") else False if word in ("", "0", "false", "no", "off") else None


def _hours(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (hours := float(os.environ.get(name) or default)) <= 168:
            return hours
    raise ImproperlyConfigured(f"{name} must be a number of hours above 0 and up to 168.")


CAMP_DATA_DIR = Path(os.environ.get("CAMP_DATA_DIR") or "camp-data").expanduser().absolute()
CAMP_MODELS_DIR = CAMP_DATA_DIR / "models"
CAMP_MASTER_KEY = os.environ.get("CAMP_MASTER_KEY", "")
CAMP_OTHER_MASTER_KEYS = os.environ.get("CAMP_OTHER_MASTER_KEYS", "")
CAMP_ADMIN_PASSWORD = os.environ.get("CAMP_ADMIN_PASSWORD", "")
CAMP_PUBLIC_URL = public_origin(os.environ.get("CAMP_PUBLIC_URL", ""))
CAMP_ALLOWED_HOSTS = _listed("CAMP_ALLOWED_HOSTS")
if CAMP_PUBLIC_URL:
    CAMP_ALLOWED_HOSTS.append(split_domain_port(urlsplit(CAMP_PUBLIC_URL).netloc)[0])
CAMP_METRICS_TOKEN = os.environ.get("CAMP_METRICS_TOKEN", "").strip()
CAMP_REQUIRE_APPROVAL = [word.lower() for word in _listed("CAMP_REQUIRE_APPROVAL")]
if not {"reveals", "erasures"}.issuperset(CAMP_REQUIRE_APPROVAL):
    raise ImproperlyConfigured("CAMP_REQUIRE_APPROVAL must be reveals, erasures, or both with a comma between.")
CAMP_APPROVAL_HOURS = _hours("CAMP_APPROVAL_HOURS", 4)
CAMP_LOG_FORMAT = os.environ.get("CAMP_LOG_FORMAT", "").strip().lower() or "plain"
if CAMP_LOG_FORMAT not in ("plain", "json"):
    raise ImproperlyConfigured("CAMP_LOG_FORMAT must be plain or json.")
CAMP_LEASE_SECONDS = _seconds("CAMP_LEASE_SECONDS", 15)
CAMP_SWEEP_SECONDS = CAMP_LEASE_SECONDS / 3
REDIS_URL = os.environ.get("REDIS_URL", "")

# camp_site/alert_checks.py checks these.
CAMP_ALERT_WEBHOOK_URL = _text("CAMP_ALERT_WEBHOOK_URL")
CAMP_ALERT_WEBHOOK_SECRET = _text("CAMP_ALERT_WEBHOOK_SECRET")
CAMP_ALERT_LINK_URL = _text("CAMP_ALERT_LINK_URL").rstrip("/") or CAMP_PUBLIC_URL
EMAIL_HOST = _text("EMAIL_HOST")
EMAIL_USE_TLS = _on_or_off("EMAIL_USE_TLS")
EMAIL_USE_SSL = _on_or_off("EMAIL_USE_SSL")
_MAIL_PORT = _text("EMAIL_PORT") or ("465" if EMAIL_USE_SSL else "587" if EMAIL_USE_TLS else "25")
EMAIL_PORT = int(_MAIL_PORT) if _MAIL_PORT.isdecimal() else 0
EMAIL_HOST_USER = _text("EMAIL_HOST_USER")
EMAIL_HOST_PASSWORD = os.environ.get("EMAIL_HOST_PASSWORD", "")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = _text("DEFAULT_FROM_EMAIL") or f"CAMP <camp@{urlsplit(CAMP_PUBLIC_URL).hostname or 'localhost'}>"

# A wheel holds the pages inside this package; a checkout holds them beside it.
_PACKAGE = Path(__file__).resolve().parent
_PAGES = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = lazystr(SigningSecret())
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *CAMP_ALLOWED_HOSTS]
ROOT_URLCONF = "camp_site.urls"
ASGI_APPLICATION = "camp_site.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "sessions_app",
    "axes",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "servestatic",
]

MIDDLEWARE = [
    "sessions_app.gateway.envelope.gateway_first",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "sessions_app.core.kept_edits.KeptEdits",
    "sessions_app.core.submissions.OnceOnly",
]
CSRF_FAILURE_VIEW = "sessions_app.core.kept_edits.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PAGES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "sessions_app.core.access.roles_context",
                "sessions_app.approvals.views.approvals_context",
            ],
            "builtins": ["sessions_app.templatetags.posting"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_PAGES / "static", ("plotly", str(files("plotly") / "package_data"))]
SERVESTATIC_USE_FINDERS = True
# Files keep their names across releases, so browsers must check them each time.
SERVESTATIC_MAX_AGE = 0

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": CAMP_DATA_DIR / "camp.sqlite3",
    }
}
if os.environ.get("DATABASE_URL"):
    try:
        DATABASES["default"] = dj_database_url.config()
    except ValueError:
        raise ImproperlyConfigured("DATABASE_URL is not a database URL such as postgres://user@host/camp.") from None
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that reads and then writes fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # secure_delete: text that was redacted later must not linger in free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
    # Opening the file costs more than most queries, so threads keep their connections.
    DATABASES["default"]["CONN_MAX_AGE"] = None
    CELERY_DB_REUSE_MAX = 1_000_000
elif DATABASES["default"]["ENGINE"].endswith("postgresql"):
    DATABASES["default"]["ENGINE"] = "camp_site.postgresql"
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 10, "timeout": 10}
    # The pool's pauses between attempts double until this time is up, and would outlast a long outage.
    DATABASES["default"]["OPTIONS"]["pool"]["reconnect_timeout"] = 5

CHANNEL_LAYERS: dict[str, Any] = {
    "default": (
        {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
        if REDIS_URL
        else {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}
    )
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT = None if REDIS_URL else "camp_site.broker:Transport"
# Left to itself, Kombu waits for a silent Redis for ever, and accepts any certificate.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"visibility_timeout": 60, "socket_timeout": 3, "socket_connect_timeout": 3} if REDIS_URL else {}
)
CELERY_BROKER_USE_SSL = REDIS_URL.startswith("rediss://") and {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
# One more try, for a connection that a restart has ended. The page and the sweep make up for a task that is lost.
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}
CELERY_BROKER_POOL_ACQUIRE_TIMEOUT = 5
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_ROUTES = {
    "camp.screen": {"queue": "screen"},
    "camp.sweep": {"queue": "screen"},
    "camp.answer": {"queue": "answer"},
    "camp.call": {"queue": "answer"},
    "camp.job": {"queue": "jobs"},
    "camp.retention": {"queue": "jobs"},
}
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "camp.sweep", "schedule": CAMP_SWEEP_SECONDS, "options": {"expires": CAMP_SWEEP_SECONDS}},
    "retention": {"task": "camp.retention", "schedule": 60.0, "options": {"expires": 60.0}},
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
SESSION_ENGINE = "sessions_app.core.sign_ins"
SESSION_COOKIE_AGE = 12 * 60 * 60
PASSWORD_HASHERS = ["camp_site.passwords.Argon2Hasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]

CAMP_OIDC_ISSUER = sign_on.issuer(os.environ)
CAMP_OIDC_CLIENT_ID = os.environ.get("CAMP_OIDC_CLIENT_ID", "").strip()
CAMP_OIDC_CLIENT_SECRET = os.environ.get("CAMP_OIDC_CLIENT_SECRET", "").strip()
CAMP_OIDC_ROLE_GROUPS = sign_on.role_groups(os.environ)
CAMP_OIDC_ALL_TEAMS_GROUPS = sign_on.groups(os.environ, "CAMP_OIDC_ALL_TEAMS_GROUP")
CAMP_OIDC_GROUPS_CLAIM = os.environ.get("CAMP_OIDC_GROUPS_CLAIM", "").strip() or "groups"
CAMP_OIDC_SCOPES = _listed("CAMP_OIDC_SCOPES")
CAMP_PASSWORD_SIGN_IN = sign_on.password_sign_in(os.environ)
CAMP_TOTP_ROLES = sign_on.totp_roles(os.environ)

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_USERNAME_CALLABLE = "sessions_app.accounts.selectors.attempted_name"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
# The sign-in view shows the lockout itself, without the middleware (W002).
# A whole office shares one address, so addresses are not locked out (W006).
SILENCED_SYSTEM_CHECKS = ["axes.W002", "axes.W006"]

if CAMP_PUBLIC_URL:
    CSRF_TRUSTED_ORIGINS = [CAMP_PUBLIC_URL]
    CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(CAMP_PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Joining browsers' preload list is for the domain's owner to decide, and hard to undo.
    SILENCED_SYSTEM_CHECKS += ["security.W021"]

# Django spools a larger request body to disk, so camp_site.asgi refuses one before Django sees it.
FILE_UPLOAD_MAX_MEMORY_SIZE = 11 * 1024 * 1024
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # The hash is of the empty string: Plotly adds an empty <style> and fills it through the CSSOM.
        "style-src": [SELF, "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "camp_site.logs.ValueFreeFormatter", "format": "%(asctime)s %(levelname)s %(message)s"},
        "json": {"class": "camp_site.logs.JsonFormatter"},
    },
    "filters": {"libraries": {"()": "camp_site.logs.LibraryFilter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": CAMP_LOG_FORMAT, "filters": ["libraries"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "sessions_app": {"level": "INFO"},
        "sessions_app.activity": {"level": "INFO" if CAMP_LOG_FORMAT == "json" else "WARNING"},
        "axes": {"level": "ERROR"},
        # Below ERROR it logs each path that was not found, and a path is text that somebody typed.
        "django": {"handlers": [], "level": "ERROR"},
    },
}
