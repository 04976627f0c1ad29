"""Logs for every process: JSON lines in production, plain ones otherwise, with no link's secret."""

import logging
import re
from typing import Any

import environ
from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

# The routes whose address is a credential, also as the value of `?next=`.
_SECRET_LINK = re.compile(r"((?:/|%2F)(?:sign-in|invitations|reset-password)(?:/|%2F))[\w%/-]+")


def _without_secrets(line: str) -> str:
    return _SECRET_LINK.sub(r"\1[secret]", line)


class PlainLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


class JsonLines(JsonFormatter):
    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "process", "message"],
            rename_fields={"levelname": "level", "name": "logger", "exc_info": "traceback"},
            # Django attaches the request, with its query; Celery, a copy of the message.
            reserved_attrs=[*RESERVED_ATTRS, "request", "data"],
            timestamp="time",
        )

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


def configuration() -> dict[str, Any]:
    """For `dictConfig`. Gunicorn needs it before Django has settings, so it reads none."""
    env = environ.Env()
    is_production = bool(env.str("SPANLOCK_URL", ""))
    level = env.str("SPANLOCK_LOG_LEVEL", "") or ("INFO" if is_production else "WARNING")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": JsonLines if is_production else PlainLines}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "spanlock_server": {"level": level.upper()},
            "django": {"handlers": []},
            "django.request": {"level": "ERROR"},
            "gunicorn.error": {"level": "WARNING", "propagate": True},
            "gunicorn.access": {"level": "WARNING"},  # See `middleware.log_requests`.
        },
    }
