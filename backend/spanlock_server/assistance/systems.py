"""Which systems a project may use.

Endpoints and Hugging Face models follow the rules of submitted models. Anything else must have a
name that the operator has given it in `SPANLOCK_SYSTEMS`.
"""

from collections.abc import Mapping

from django.conf import settings

from spanlock import suggestions
from spanlock.errors import SpanlockError
from spanlock.specs import takes_prompt
from spanlock_server.assistance.models import Assistant
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import guard
from spanlock_server.projects.models import Project

RULES = "rules"
MASKED_MODEL = "mlm"
# Spanlock's own writers, which are asked no questions.
METHODS = (RULES, MASKED_MODEL)
TOY = {"toy": "python:spanlock_server.demo.toy:Toy"}


def named(project: Project) -> Mapping[str, str]:
    """The specs that an admin may choose by name."""
    return {**(TOY if project.is_demo else {}), **settings.NAMED_SYSTEMS}


def methods_for(project: Project) -> tuple[str, ...]:
    """Those of the `METHODS` that are offered as the project's writer."""
    return METHODS if project.text_language.is_english else (MASKED_MODEL,)


def spec_of(assistant: Assistant) -> str:
    """What the library loads: a name that the operator gave is replaced by its spec."""
    return named(assistant.project).get(assistant.system, assistant.system)


def is_prompted(assistant: Assistant) -> bool:
    return assistant.system not in METHODS and takes_prompt(spec_of(assistant))


def check(assistant: Assistant, endpoint: str, api_key: str) -> None:
    """Refuse what the operator has not allowed."""
    project, system = assistant.project, assistant.system
    if system == RULES:
        if assistant.role != Assistant.Role.WRITER or not project.text_language.is_english:
            raise RefusedError(
                "invalid",
                "“rules” can only be the writer model, and only in an English project.",
                attr="system",
            )
    elif system == MASKED_MODEL:
        if assistant.role != Assistant.Role.WRITER:
            raise RefusedError("invalid", "“mlm” can only be the writer model.", attr="system")
        try:
            suggestions.require(project.text_language)
        except SpanlockError as error:
            raise RefusedError("invalid", str(error), attr="system") from None
    elif system not in named(project):
        if not system.startswith(("hf:", "openai:")):
            names = ", ".join(named(project)) or "none"
            detail = (
                "Enter hf:NAME or openai:MODEL. Only the server's operator can add a command or a"
                f" local model, in SPANLOCK_SYSTEMS. The operator has added: {names}."
            )
            raise RefusedError("system_not_allowed", detail, attr="system")
        guard.check(system, endpoint, api_key, "")
        guard.check_extra_body(system, assistant.extra_body)
        return
    if endpoint or api_key or assistant.extra_body:
        detail = "This system runs on the server. Leave the endpoint, key and extra fields empty."
        raise RefusedError("invalid", detail, attr="endpoint")
