"""Create projects and change who is in them. The workflow frees the work of those who leave."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from importlib.resources import files
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from spanlock.languages import codes
from spanlock_server.accounts import throttling
from spanlock_server.accounts.models import User
from spanlock_server.audit.services import record
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job
from spanlock_server.projects import resets
from spanlock_server.projects.models import Invitation, Member, Project, Role
from spanlock_server.projects.qualification import add_default_questions

INVITATION_LIFETIME = timedelta(days=7)
SETTINGS = [
    field.name
    for field in Project._meta.fields
    if field.name not in ("id", "slug", "is_demo", "created_at", "against")
]
# The settings in which a new project differs from the model's defaults.
NEW_PROJECT = {"plants_faults": True}


def note(actor: Member, verb: str, **data: Any) -> None:
    """Record the event `verb`, with its `data`, as done by a member in their project."""
    record(verb, actor_id=actor.user_id, project_id=actor.project_id, **data)


def require_creator(user: User) -> None:
    """Refuse unless the account may create projects."""
    if not user.creates_projects:
        raise PermissionDenied("Your account cannot create projects. Ask the server's operator.")


def settings_for(people: int) -> dict[str, Any]:
    """Settings with which this many people, who all annotate and review, can finish every case."""
    if people == 1:
        return {"reviewers_per_variant": 1, "review_share": 0, "requires_qualification": False}
    # Two reviews take four people: an author, two reviewers, and one to settle their disputes.
    return {"reviewers_per_variant": 1 if people < 4 else 2}


@transaction.atomic
def create_project(user: User, people: int | None = None, **fields: Any) -> Member:
    """Create a project from the model's `fields`, and return `user` as its admin.

    It starts with the default guidelines and qualification test. Given how many `people` will
    work on it, the settings that `fields` leave open suit that number. Someone who works alone
    also annotates, and reviews what programs write.
    """
    require_creator(user)
    fields = {**(settings_for(people) if people else {}), **fields}
    guidelines = (files(__package__) / "defaults" / "guidelines.md").read_text(encoding="utf-8")
    project = Project(**{"guidelines": guidelines, **NEW_PROJECT, **fields})
    project.full_clean()
    if "requires_qualification" not in fields and not project.text_language.is_english:
        project.requires_qualification = False  # The default questions are about English.
    project.save()
    add_default_questions(project)
    roles = [Role.ADMIN, Role.ANNOTATOR, Role.REVIEWER] if people == 1 else [Role.ADMIN]
    actor = _join(project, user, roles, is_qualified=False)
    note(actor, "project.created")
    return actor


@transaction.atomic
def change_settings(actor: Member, changes: Mapping[str, Any]) -> set[str]:
    """Apply `changes`, whose keys are among `SETTINGS`. Return the names of those that differed."""
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    changed = {
        name: changes[name]
        for name in SETTINGS
        if name in changes and changes[name] != getattr(project, name)
    }
    before = project.text_language
    for name, value in changed.items():
        setattr(project, name, value)
    project.full_clean()
    if codes.primary(project.language) != codes.primary(before.code) and has_sentences(project):
        detail = (
            f"This project already has sentences in {before.name}. Create another project for"
            f" {project.text_language.name}, or undo the imports first."
        )
        raise RefusedError("language_fixed", detail, attr="language")
    project.save()
    if changed:
        note(actor, "project.changed", settings=changed)
    actor.project = project
    return set(changed)


def has_sentences(project: Project) -> bool:
    """Whether sentences have been imported, or are on their way."""
    return project.corpora.filter(Q(case_count__gt=0) | Q(job__state__in=Job.PENDING)).exists()


@transaction.atomic
def add_member(
    actor: Member, user: User, roles: Collection[Role], *, is_qualified: bool = False
) -> Member:
    """Give the account `user` these `roles`. With `is_qualified`, they need not take the test."""
    actor.require(Role.ADMIN)
    if actor.project.members.current().filter(user=user).exists():
        raise RefusedError("already_member", f"{user} is already in this project.", attr="username")
    member = _join(actor.project, user, roles, is_qualified=is_qualified)
    note(actor, "member.added", member=str(member), roles=list(roles))
    return member


@transaction.atomic
def change_member(
    actor: Member,
    member: Member,
    *,
    roles: Collection[Role] | None = None,
    state: Member.State | None = None,
    is_qualified: bool | None = None,
    reason: str = "",
) -> Member:
    """Change `roles`, `state` and `is_qualified`, where given. `reason` explains a pause."""
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    member = lock_member(member)
    if roles is not None:
        _set_roles(member, roles)
    if is_qualified is not None:
        member.is_qualified = is_qualified
    if state is not None:
        set_state(member, state, reason)
    member.save()
    if not project.members.with_role(Role.ADMIN).exists():
        raise RefusedError(
            "last_admin", "A project needs an admin. Make someone else an admin first."
        )
    if not member.is_admin or member.state == Member.State.REMOVED:
        # Or they could come back by a link of their own.
        Invitation.usable().filter(made_by=member).update(expires_at=timezone.now())
    note(
        actor,
        "member.changed",
        member=str(member),
        roles=member.roles,
        state=member.state,
        is_qualified=member.is_qualified,
    )
    return member


def set_state(member: Member, state: Member.State, reason: str = "") -> None:
    """Set the state without saving it. `reason` is kept only for a pause."""
    if state == Member.State.ACTIVE != member.state:
        member.active_since = timezone.now()
    member.state = state
    member.pause_reason = reason if state == Member.State.PAUSED else ""


def invite(
    actor: Member, roles: Collection[Role], *, is_qualified: bool = False, label: str = ""
) -> str:
    """The secret of a new link that gives one person these `roles`. `label` says who it is for."""
    actor.require(Role.ADMIN)
    throttling.INVITATIONS.hit(actor.user_id)
    with transaction.atomic():
        note(actor, "invitation.created", roles=list(roles), label=label)
        return Invitation.issue(
            INVITATION_LIFETIME,
            project=actor.project,
            made_by=actor,
            roles=list(roles),
            is_qualified=is_qualified,
            note=label,
        )


@transaction.atomic
def revoke_invitation(actor: Member, pk: int) -> None:
    """Make the link of invitation `pk` stop working."""
    actor.require(Role.ADMIN)
    invitation = get_object_or_404(actor.project.invitations, pk=pk)
    invitation.expires_at = timezone.now()
    invitation.save(update_fields=["expires_at"])
    note(actor, "invitation.revoked", invitation=pk)


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Member:
    """Join with the invitation's roles. An unsaved `user` is a new account, saved here."""
    if not invitation.spend():
        detail = _("This invitation has been used or has expired. Ask the admin for a new one.")
        raise ConflictError("invitation_used", detail)
    is_new = user.pk is None
    if is_new:
        user.save()
    roles = [Role(role) for role in invitation.roles]
    member = _join(
        invitation.project, user, roles, is_qualified=invitation.is_qualified, is_new=is_new
    )
    note(member, "invitation.accepted", invitation=invitation.pk)
    return member


def reset_password(actor: Member, member: Member) -> tuple[str, str]:
    """The arguments of a password reset link, for an account that is this admin's to look after.

    The link is as good as the account. So it must have been made by this project's invitation,
    and open nothing that the admin cannot open already.
    """
    actor.require(Role.ADMIN)
    administered = Member.objects.with_role(Role.ADMIN).filter(user=actor.user).values("project")
    elsewhere = Member.objects.current().filter(user=member.user).exclude(project__in=administered)
    if not member.signed_up_here or member.user.creates_projects or elsewhere.exists():
        raise RefusedError(
            "not_your_account",
            f"You cannot reset the password of {member}. The account was not created by an "
            "invitation to this project, or it has access to more than your projects. Ask the "
            "server's operator to change the password.",
        )
    note(actor, "member.reset_link_made", member=str(member))
    return resets.link_arguments(member.user)


@transaction.atomic
def retry_job(actor: Member, pk: int) -> Job:
    """Queue the project's failed job `pk` again."""
    actor.require(Role.ADMIN)
    job = get_object_or_404(actor.project.jobs, pk=pk)
    if not jobs.retry(job):
        raise ConflictError("not_failed", "Only a failed job can be retried.")
    note(actor, "job.retried", job_id=pk, cause=job.cause or job.error)
    job.refresh_from_db()
    return job


@transaction.atomic
def dismiss_job(actor: Member, pk: int) -> Job:
    """Take the project's failed job `pk` off the overview."""
    actor.require(Role.ADMIN)
    job = get_object_or_404(actor.project.jobs, pk=pk)
    if not jobs.dismiss(job):
        raise ConflictError("not_failed", "Only a failed job can be dismissed.")
    note(actor, "job.dismissed", job_id=pk)
    return job


def lock_project(pk: int) -> Project:
    """Rows are locked in one order everywhere: project, member, case."""
    return Project.objects.select_for_update(no_key=True).get(pk=pk)


def lock_member(member: Member) -> Member:
    """The member as of now, with everything else that they do waiting for this transaction."""
    members = Member.with_staged.select_for_update(no_key=True, of=["self"])
    return members.select_related("project").get(pk=member.pk)


def _join(
    project: Project,
    user: User,
    roles: Collection[Role],
    *,
    is_qualified: bool,
    is_new: bool = False,
) -> Member:
    project = lock_project(project.pk)
    member = project.members.people().filter(user=user).first() or Member(
        project=project, user=user, number=project.members.count() + 1, signed_up_here=is_new
    )
    if member.state == Member.State.REMOVED:
        set_state(member, Member.State.ACTIVE)
        _set_roles(member, roles)
    else:
        _set_roles(member, [*member.roles, *roles])
    member.is_qualified |= is_qualified
    member.save()
    return member


def _set_roles(member: Member, roles: Collection[Role]) -> None:
    if not roles:
        raise RefusedError("no_role", "Choose at least one role.", attr="roles")
    for role in Role:
        setattr(member, f"is_{role}", role in roles)
