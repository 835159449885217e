import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from authoring import home
from authoring.environment import address, one_of, refuse, time_zone, whole_number
from authoring.limits.numbers import REQUEST_BYTES

PACKAGE = Path(__file__).parent
# A wheel carries templates and static files inside the package, and a checkout keeps them at its top.
ASSETS = PACKAGE.parent if (PACKAGE.parent / "manage.py").exists() else PACKAGE

PUBLIC_URL = address("GREENROOM_URL")
PRIVATE_HOSTS = os.environ.get("GREENROOM_PRIVATE_HOSTS", "").replace(",", " ").split()
PROXIES = whole_number("GREENROOM_PROXIES", 0, "the number of reverse proxies in front of Greenroom")
STOP_SECONDS = whole_number("GREENROOM_STOP_SECONDS", 30, "the seconds that running turns get to finish")
WORKER_TIMEOUT_SECONDS = whole_number(
    "GREENROOM_WORKER_TIMEOUT", 15, "the seconds of silence that mean a worker is dead", 1
)
METRICS_PORT = whole_number("GREENROOM_METRICS_PORT", 0, "the port on which this process offers metrics")
METRICS_HOST = os.environ.get("GREENROOM_METRICS_HOST") or "127.0.0.1"
LOG_LEVEL = one_of("GREENROOM_LOG_LEVEL", "error", "info", "warning", "error").upper()
LOG_FORMAT = one_of("GREENROOM_LOG_FORMAT", "text" if sys.stderr.isatty() else "json", "json", "text")

DATABASE_URL, REDIS_URL = os.environ.get("DATABASE_URL", ""), os.environ.get("REDIS_URL", "")
SEVERAL_MACHINES = bool(REDIS_URL)
if (DATABASE_URL or REDIS_URL) and not DATABASE_URL.startswith(("postgres://", "postgresql://")):
    refuse("DATABASE_URL must name a PostgreSQL database, as postgres://USER:PASSWORD@HOST/NAME. REDIS_URL needs it.")

DEBUG = False
SECRET_KEY = home.secret_key()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
TIME_ZONE = time_zone("GREENROOM_TIME_ZONE")
USE_I18N = False

INSTALLED_APPS = [
    "authoring.installation",
    "authoring.accounts",
    "authoring.agents",
    "authoring.audit",
    "authoring.budgets",
    "authoring.cluster",
    "authoring.connections",
    "authoring.conversations",
    "authoring.documents",
    "authoring.evals",
    "authoring.schedules",
    "authoring.secrets",
    # The OpenID Connect provider is no app here. It is imported on first use, which saves 5 MB until then.
    "allauth.account",
    "allauth.socialaccount",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "authoring.accounts.middleware.SignInRequired",
    "authoring.limits.wire.AnswerRefusals",
]
ROOT_URLCONF = "authoring.urls"
ASGI_APPLICATION = "authoring.asgi.application"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home.database(),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
}
if DATABASE_URL:
    import dj_database_url

    DATABASES["default"] = dj_database_url.parse(DATABASE_URL, conn_health_checks=True)
    # Django gives each request a thread of its own, which would otherwise open a connection of its own.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 16, "timeout": 10}
if SEVERAL_MACHINES:
    INSTALLED_APPS.append("procrastinate.contrib.django")
    PROCRASTINATE_AUTODISCOVER_MODULE_NAME = ""
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    }

AUTH_USER_MODEL = "accounts.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_ADAPTER = "authoring.accounts.signing_in.SignInLimits"
ACCOUNT_USER_MODEL_USERNAME_FIELD = "name"
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_RATE_LIMITS = {"login_failed": "30/10m/ip,10/10m/key", "login": "120/m/ip"}
ALLAUTH_TRUSTED_PROXY_COUNT = PROXIES
SOCIALACCOUNT_ADAPTER = "authoring.accounts.oidc.Outcomes"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cached",
        # A full cache drops entries, and with them the count of someone's guesses.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore ports, so other apps on localhost must not share their names.
SESSION_COOKIE_NAME = "greenroom_session"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_COOKIE_NAME = "greenroom_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
CSRF_COOKIE_HTTPONLY = True
if SESSION_COOKIE_SECURE and PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, urlsplit(PUBLIC_URL).netloc
    # Health checks and programs on the same machine do not pass the proxy, and carry no cookie.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^(api/)?v1/"]
    SECURE_HSTS_SECONDS = 365 * 86400
# HSTS for subdomains, and its preloading, would bind hosts that are not Greenroom's.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "connect-src", "form-action")},
        "img-src": ["'self'", "data:"],
    }
}
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_MEMORY_SIZE = REQUEST_BYTES

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "builtins": [
                "authoring.pages.filters",
                "authoring.pages.paging",
                "authoring.conversations.tool_rows",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "authoring.budgets.views.spend",
                "authoring.conversations.views.inbox_count",
                "authoring.installation.views.health",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATIC_ROOT = home.folder() / "static"
STATICFILES_DIRS = [ASSETS / "static"]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder", "authoring.pages.assets.LibraryFinder"]
STORAGES = {"staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "authoring.observing.logs.JsonLines"},
        "text": {"()": "authoring.observing.logs.PlainText"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "level": LOG_LEVEL, "formatter": LOG_FORMAT}},
    # Below warnings, libraries log addresses and bodies.
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "authoring": {"level": LOG_LEVEL},
        "runtime": {"level": LOG_LEVEL},
        "django": {"level": "WARNING"},
        # It advises a setting that an admin cannot change. The answer to the request names the one that they can.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
