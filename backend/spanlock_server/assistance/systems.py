"""Which systems a project may use, and how a worker loads one.

Endpoints and Hugging Face models follow the rules of submitted models. Anything else must have a
name that the operator has given it in `SPANLOCK_SYSTEMS`.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from spanlock.languages import Language
from spanlock.specs import load_system, takes_prompt
from spanlock.systems.prompts import PLACEHOLDER
from spanlock.systems.protocol import PredictionError, System
from spanlock_server.assistance.models import Assistant
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import guard, keys
from spanlock_server.projects.models import Project

RULES = "rules"
TOY = {"toy": "python:spanlock_server.demo.toy:Toy"}
# A person waits for a target system, and the worker serves others too.
TARGET_SECONDS = 20


def named(project: Project) -> Mapping[str, str]:
    """The specs that an admin may choose by name."""
    return {**(TOY if project.is_demo else {}), **settings.NAMED_SYSTEMS}


def spec_of(assistant: Assistant) -> str:
    return named(assistant.project).get(assistant.system, assistant.system)


def is_prompted(assistant: Assistant) -> bool:
    return assistant.system != RULES and takes_prompt(spec_of(assistant))


def check(assistant: Assistant, endpoint: str, api_key: str) -> None:
    """Refuse what the operator has not allowed."""
    project, system = assistant.project, assistant.system
    if system == RULES:
        if assistant.role != Assistant.Role.WRITER or not project.text_language.is_english:
            raise RefusedError("invalid", "The rules only write, and only English.", attr="system")
    elif system not in named(project):
        if not system.startswith(("hf:", "openai:")):
            names = ", ".join(named(project)) or "none"
            detail = (
                "Give hf:NAME or openai:MODEL. Only the server's operator can name a command or a"
                f" local model, in SPANLOCK_SYSTEMS. Named so far: {names}."
            )
            raise RefusedError("system_not_allowed", detail, attr="system")
        guard.check(system, endpoint, api_key, "")
        guard.check_extra_body(system, assistant.extra_body)
        return
    if endpoint or api_key or assistant.extra_body:
        detail = "This system runs on the server, and takes no endpoint, key or extra body."
        raise RefusedError("invalid", detail, attr="endpoint")


@sensitive_variables()
def load(assistant: Assistant) -> System:
    """The system, if the operator still allows it. A writer or reviewer gets whole prompts."""
    key = keys.unseal(assistant.sealed_key)
    url = keys.unseal(assistant.sealed_query_secret) or assistant.endpoint
    try:
        check(assistant, url, key)
    except RefusedError as error:
        raise PredictionError(error.detail) from None
    is_target = assistant.role == Assistant.Role.TARGET
    options: dict[str, Any] = {}
    if is_prompted(assistant):
        options["prompt"] = (assistant.prompt or None) if is_target else PLACEHOLDER
        options["max_new_tokens"] = assistant.max_new_tokens
    spec, language = spec_of(assistant), assistant.project.text_language
    if not url:
        return _local(spec, language, tuple(options.items()))
    options |= {"base_url": url, "api_key": key, "address": guard.address_of(url)}
    options |= {"timeout": TARGET_SECONDS, "retries": 1} if is_target else {}
    return load_system(spec, language=language, extra_body=assistant.extra_body, **options)


@lru_cache(maxsize=4)
def _local(spec: str, language: Language, options: tuple[tuple[str, Any], ...]) -> System:
    """Loading a model takes far longer than a sentence does."""
    return load_system(spec, language=language, **dict(options))
