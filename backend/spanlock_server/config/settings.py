"""One settings module for every way to run. The environment holds all that differs."""

import json
import os
import re
import sqlite3
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from spanlock.files.writing import make_private
from spanlock_server.config import logs
from spanlock_server.config.secret import generated_secret

django_stubs_ext.monkeypatch()
env = environ.Env()

# The installation. Giving it a public address is what makes it a production server.

PUBLIC_URL: str = env.str("SPANLOCK_URL", "").rstrip("/")
DATA_DIR = Path(env.str("SPANLOCK_DATA_DIR", "") or user_data_path("spanlock")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
os.environ["SPANLOCK_CACHE_DIR"] = env.str("SPANLOCK_CACHE_DIR", "") or str(DATA_DIR / "cache")
# The data folder may be one that others use too, so each thing in it is made private instead.
for _name in ("cache", "queue", "spanlock.sqlite3"):
    make_private(DATA_DIR / _name)
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
DEBUG = not PUBLIC_URL and env.bool("SPANLOCK_DEBUG", False)

if PUBLIC_URL:
    _url = urlsplit(PUBLIC_URL)
    if not _url.hostname or f"https://{_url.netloc}" != PUBLIC_URL:
        raise ImproperlyConfigured("SPANLOCK_URL must be https:// and a host, with no path.")
    SECRET_KEY = env.str("SPANLOCK_SECRET_KEY", "")
    if not SECRET_KEY:
        raise ImproperlyConfigured("Set SPANLOCK_SECRET_KEY, as from `openssl rand -hex 32`.")
    ALLOWED_HOSTS = [_url.hostname]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
else:
    SECRET_KEY = env.str("SPANLOCK_SECRET_KEY", "") or generated_secret(DATA_DIR)
    ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

# Django

INSTALLED_APPS = [
    "spanlock_ui",
    "spanlock_server.operations",
    "spanlock_server.web",
    "spanlock_server.transfer",
    "spanlock_server.assistance",
    "spanlock_server.crowd",
    "spanlock_server.reminders",
    "spanlock_server.evaluation",
    "spanlock_server.releases",
    "spanlock_server.importing",
    "spanlock_server.workflow",
    "spanlock_server.corpora",
    "spanlock_server.projects",
    "spanlock_server.accounts",
    "spanlock_server.jobs",
    "spanlock_server.audit",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "spanlock_server.config.middleware.answer_probes",
    "spanlock_server.config.middleware.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "spanlock_server.web.languages.LanguageMiddleware",
    "spanlock_server.config.middleware.limit_writers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "spanlock_server.config.middleware.Limits",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "spanlock_server.web.refusals.RefusalMiddleware",
    "spanlock_server.web.refusals.ReloadToSignIn",
]
ROOT_URLCONF = "spanlock_server.config.urls"
WSGI_APPLICATION = "spanlock_server.config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "spanlock_server.web.templatetags.spanlock",
            ],
        },
    }
]
FORM_RENDERER = "spanlock_server.web.rendering.FormRenderer"
TIME_ZONE = env.str("SPANLOCK_TIME_ZONE", "UTC")

# The languages of the pages, each under its own name. See `web.languages`.
LANGUAGE_CODE = "en-gb"
LANGUAGES = [(LANGUAGE_CODE, "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [str(files("spanlock_ui") / "locale")]
LANGUAGE_COOKIE_NAME = "spanlock_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SECURE = bool(PUBLIC_URL)

# Assets are served from the installed packages, so there is no collectstatic step. Browsers
# revalidate them, because ES modules import each other by names that carry no hash.
STATIC_URL = "/static/"
STATICFILES_DIRS = [("library", str(files("spanlock") / "assets"))]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

LOGGING = logs.configuration()
METRICS_TOKEN: str = env.str("SPANLOCK_METRICS_TOKEN", "")

# Limits: on a request without files, on one with files, and on all the files that are kept.

DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20
UPLOAD_BYTES: int = env.int("SPANLOCK_UPLOAD_MB", 512) * 2**20
STORE_BYTES: int = env.int("SPANLOCK_STORE_MB", 10_240) * 2**20

# The database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "spanlock.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    if sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
        raise ImproperlyConfigured(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Spanlock needs 3.35 or newer."
            " Use another Python, or name a PostgreSQL database in DATABASE_URL."
        )
    if _database["NAME"] != ":memory:":
        # SQLite gives new -wal and -shm files the permissions of the database.
        for _ending in ("", "-wal", "-shm"):
            make_private(Path(f"{_database['NAME']}{_ending}"), create=not _ending)
    # SQLite ignores select_for_update. Taking the write lock at BEGIN stands in for it.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}

# Signing in

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_NAME = "spanlock_session"
CSRF_COOKIE_NAME = "spanlock_csrf"
SENDS_MAIL = bool(_mail_url := env.str("EMAIL_URL", ""))
# django-environ takes smtps:// for STARTTLS. Everywhere else it means TLS from the first byte.
_mail_url = re.sub(r"(?i)^smtps:", "smtp+ssl:", _mail_url)
globals().update(env.email_url_config(_mail_url or "dummymail://"))
if globals()["EMAIL_BACKEND"] == "django.core.mail.backends.smtp.EmailBackend":
    EMAIL_BACKEND = "spanlock_server.operations.mail.WatchedBackend"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("SPANLOCK_FROM_EMAIL", "spanlock@localhost")

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "spanlock_server.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "rest_framework.parsers.JSONParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "PAGE_SIZE": 100,
    "DEFAULT_METADATA_CLASS": None,  # The schema describes the routes, so OPTIONS gets 405.
    "DEFAULT_SCHEMA_CLASS": "spanlock_server.api.schema.Schema",
    "EXCEPTION_HANDLER": "spanlock_server.api.errors.handle",
    "NUM_PROXIES": 1 if PUBLIC_URL else 0,
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Spanlock",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Enums stay in place: many are called `state`, and would clash.
    "SWAGGER_UI_DIST": "SIDECAR",
    # A deep link is a link inside a button, which screen readers cannot reach.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False},
}

# Models that researchers may have the server run. There are none until the operator lists them.

ALLOWED_MODELS: list[str] = env.list("SPANLOCK_MODELS", default=[])
ALLOWED_ENDPOINT_HOSTS: list[str] = env.list("SPANLOCK_ENDPOINT_HOSTS", default=[])
ALLOWED_ENDPOINT_NETWORKS: list[str] = env.list("SPANLOCK_ENDPOINT_NETWORKS", default=[])
# Any system that `spanlock predict` runs, by a name that admins may give a role in their projects.
NAMED_SYSTEMS: dict[str, str] = json.loads(env.str("SPANLOCK_SYSTEMS", "") or "{}")
MODEL_MINUTES: float = env.float("SPANLOCK_MODEL_MINUTES", 360)

# Jobs. The database is the record and a message only a nudge, so publishing gives up at once when
# the broker is away: the sweep sends the message later. Leases do the work of late acks, and the
# watchdog that of time limits; docs/architecture.md has the reasons.

JOB_LEASE_SECONDS: int = env.int("SPANLOCK_JOB_LEASE_SECONDS", 30)
JOB_STALL_SECONDS: float = env.float("SPANLOCK_JOB_STALL_SECONDS", 1800)
SWEEP_SECONDS: float = env.float("SPANLOCK_SWEEP_SECONDS", 5)
REDIS_URL: str = env.str("REDIS_URL", "")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    if urlsplit(REDIS_URL).scheme == "rediss":  # Kombu would accept any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 1,
        "socket_timeout": 3,
        "socket_keepalive": True,
        "max_retries": 0,
        # An ack that Redis misses would hold the worker's one prefetch slot for ever.
        "ack_emulation": False,
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost//"
    CELERY_BROKER_TRANSPORT = "spanlock_server.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "queue"), "polling_interval": 0.05}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_DB_REUSE_MAX = 1000  # Else it connects anew for each task. See `config.celery`.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "schedule"
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_CONCURRENCY = 1
CELERY_WORKER_PREFETCH_MULTIPLIER = 1  # A busy worker leaves jobs for an idle one.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    task: {"task": task, "schedule": SWEEP_SECONDS, "options": {"expires": 60}}
    for task in (
        "jobs.sweep",
        "workflow.reclaim_leases",
        "evaluation.drop_keys",
        "assistance.dispatch",
    )
}
CELERY_BEAT_SCHEDULE["jobs.prune"] = {"task": "jobs.prune", "schedule": 3600}
CELERY_BEAT_SCHEDULE["reminders.remind"] = {
    "task": "reminders.remind",
    "schedule": 3600,
    "options": {"queue": "bulk", "expires": 3600},
}
CELERY_BEAT_SCHEDULE["transfer.clear_restores"] = {
    "task": "transfer.clear_restores",
    "schedule": 3600,
    "options": {"queue": "bulk", "expires": 3600},
}
