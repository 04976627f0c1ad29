"""An admin gives a system a role in the project, or takes it away."""

from django.db import transaction
from django.utils.text import normalize_newlines
from django.views.decorators.debug import sensitive_variables

from spanlock.specs import name_of
from spanlock_server.assistance import calling, systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import keys
from spanlock_server.evaluation.services.submitting import Model
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import lock_project, note
from spanlock_server.workflow.services import staffing

MAX_SYSTEMS_UNDER_TEST = 5
# What a model's answers depend on.
SETTINGS = ("system", "endpoint", "prompt", "max_new_tokens", "extra_body")
# A prompt must contain one of these.
PLACEHOLDERS = {
    Assistant.Role.WRITER: ("{sentence}", "{target}"),
    Assistant.Role.REVIEWER: ("{variant_source}", "{variant_target}"),
    Assistant.Role.TARGET: ("{sentence}",),
}


@sensitive_variables()
@transaction.atomic
def name(actor: Member, role: Assistant.Role, model: Model) -> Assistant:
    """Add `model` to the project in a `role`, and queue a question that tests it.

    A writer or reviewer model replaces the one before. A system under test replaces one of the same
    name. A model that is added again with the same settings gets the new key
    and keeps its answers.
    """
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    assistant = Assistant(
        project=project,
        role=role,
        system=model.system.strip(),
        prompt=normalize_newlines(model.prompt),
        max_new_tokens=model.max_new_tokens,
        extra_body={} if model.extra_body is None else model.extra_body,
        **keys.sealed_fields(model.endpoint, model.api_key),
    )
    systems.check(assistant, model.endpoint, model.api_key)
    _check_prompt(assistant)
    system = assistant.system
    assistant.name = name_of(system) if system.startswith(("hf:", "openai:")) else system
    assistant.full_clean(validate_constraints=False)
    others = project.assistants.filter(role=role)
    former = (
        others.filter(name=assistant.name) if role == Assistant.Role.TARGET else others
    ).first()
    if former:
        calling.end_calls(former)
    if former and all(getattr(former, it) == getattr(assistant, it) for it in SETTINGS):
        others.filter(pk=former.pk).update(**keys.sealed_fields(model.endpoint, model.api_key))
        former.trials.filter(breaks=None).update(is_due=True)
        assistant = others.get(pk=former.pk)
    else:
        if former:
            former.delete()
        if others.count() >= MAX_SYSTEMS_UNDER_TEST:
            detail = f"A project can have at most {MAX_SYSTEMS_UNDER_TEST} systems under test."
            raise RefusedError("too_many", f"{detail} Remove one first.")
        assistant.save()
    note(actor, "model.named", role=role, name=assistant.name)
    _apply(actor, project, role)
    dispatching.queue_test_question(assistant)
    return assistant


@transaction.atomic
def try_again(actor: Member, assistant: Assistant) -> None:
    """End its calls, and try it. If it answers, it goes on with its work."""
    actor.require(Role.ADMIN)
    lock_project(actor.project_id)
    calling.end_calls(assistant)
    assistant.trials.filter(breaks=None).update(is_due=True)
    dispatching.queue_test_question(assistant)


@transaction.atomic
def remove(actor: Member, assistant: Assistant) -> None:
    """Its key goes with it. What it wrote or judged stays, under its name."""
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    calling.end_calls(assistant)
    project.assistants.filter(pk=assistant.pk).delete()
    note(actor, "model.removed", role=assistant.role, name=assistant.name)
    _apply(actor, project, assistant.role)


def _check_prompt(assistant: Assistant) -> None:
    if not assistant.prompt:
        return
    needed = PLACEHOLDERS[Assistant.Role(assistant.role)]
    if not systems.is_prompted(assistant):
        raise RefusedError("invalid", "This system uses no prompt. Leave it empty.", attr="prompt")
    if not any(field in assistant.prompt for field in needed):
        raise RefusedError(
            "invalid", f"The prompt must contain {' or '.join(needed)}.", attr="prompt"
        )


def _apply(actor: Member, project: Project, role: str) -> None:
    """Tell the workflow, which knows no assistants, what it needs to know of them."""
    names = list(project.assistants.filter(role=role).values_list("name", flat=True))
    if role == Assistant.Role.REVIEWER:
        staffing.name_reviewer(actor, "".join(names))
    elif role == Assistant.Role.TARGET:
        project.against = actor.project.against = names
        project.save(update_fields=["against"])
        project.assistants.update(ranked_to=None)
        project.cases.exclude(is_corrected=None).update(is_corrected=None)
    elif not names:
        project.cases.exclude(drafting="").update(drafting="")
