"""Members that are models. They count in no team, and in no figure about people."""

from django.db import transaction
from django.utils.translation import gettext as _

from spanlock_server.errors import NotWorkingError, RefusedError
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import lock_member, lock_project, note, set_state

Kind = Member.Kind
LONGEST_NAME = 200


def reviewer(project_id: int) -> Member | None:
    """The project's model reviewer, active or paused."""
    named = Member.objects.filter(project=project_id, model_kind=Kind.REVIEWER)
    return named.select_related("project").exclude(state=Member.State.REMOVED).first()


@transaction.atomic
def enlist_reviewer(actor: Member, name: str) -> Member | None:
    """Make the model `name` the project's reviewer; with no name, have none.

    A model that had the place before keeps its record. `staffing.name_reviewer` also frees the
    work of the one that leaves.
    """
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    if former := reviewer(project.pk):
        former = lock_member(former)
        set_state(former, Member.State.REMOVED)
        former.save()
    if not name:
        return None
    member = project.members.filter(model_kind=Kind.REVIEWER, model_name=name).first()
    member = member or _new(actor, Kind.REVIEWER, name)
    member.is_reviewer = True
    set_state(member, Member.State.ACTIVE)
    member.save()
    return member


@transaction.atomic
def client(actor: Member, name: str) -> Member:
    """The model `name` that works through the actor's account, with the actor's roles."""
    if not (name.isprintable() and 0 < len(name) <= LONGEST_NAME):
        detail = f"Give the model's name in 1 to {LONGEST_NAME} printable characters."
        raise RefusedError("invalid", detail)
    if actor.quota is not None:
        raise RefusedError("people_only", _("Only people can take part in a study. Models cannot."))
    if actor.must_qualify:
        raise NotWorkingError("not_qualified", _("Pass the qualification test before you start."))
    project = lock_project(actor.project_id)
    own = project.members.filter(user=actor.user_id, model_kind=Kind.CLIENT, model_name=name)
    if not (member := own.first()):
        member = _new(actor, Kind.CLIENT, name)
        note(actor, "model.declared", name=name)
    member.is_annotator, member.is_reviewer = actor.is_annotator, actor.is_reviewer
    member.save(update_fields=["is_annotator", "is_reviewer"] if member.pk else None)
    return member


def _new(actor: Member, kind: Member.Kind, name: str) -> Member:
    return Member(
        project=actor.project,
        user_id=actor.user_id,
        number=actor.project.members.count() + 1,
        model_kind=kind,
        model_name=name,
        is_qualified=True,
    )
