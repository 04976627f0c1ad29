"""Who is in which project. To an outsider, a project does not exist."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock_server.accounts.models import User
from spanlock_server.errors import RefusedError, RemovedError
from spanlock_server.projects.models import Invitation, Member, MemberQuerySet, Role


def memberships(user: User) -> QuerySet[Member]:
    """The user in each project that they are in now, by the project's name."""
    current = Member.objects.current().filter(user=user)
    return current.select_related("project", "user").order_by("project__name", "pk")


def actor_in(user: User, slug: str, *roles: Role) -> Member:
    """The user's place in a project: 404 without one, 403 without any of `roles`."""
    return _actor(user, roles, project__slug=slug)


def actor_for(user: User, project_id: int, *roles: Role) -> Member:
    """Like `actor_in`, for the project that an object belongs to."""
    return _actor(user, roles, project_id=project_id)


def _actor(user: User, roles: tuple[Role, ...], **project: int | str) -> Member:
    people = Member.objects.people().select_related("project")
    actor = get_object_or_404(people, user=user, **project)
    actor.user = user
    if actor.state == Member.State.REMOVED:
        raise RemovedError(actor.project)
    if roles:
        actor.require(*roles)
    return actor


def members(actor: Member) -> MemberQuerySet:
    """Everyone who is or was in the project."""
    actor.require(Role.ADMIN)
    return Member.objects.people().filter(project=actor.project).select_related("user", "project")


def own_team(actor: Member, also: Member | None = None) -> MemberQuerySet:
    """The project's people and models, but no crowd worker except the one given as `also`."""
    actor.require(Role.ADMIN)
    wanted = Q(quota=None) | Q(pk=also.pk if also else None)
    return Member.objects.filter(wanted, project=actor.project).select_related("user")


def members_with_attempts(actor: Member) -> QuerySet[Member]:
    """`members`, each with their attempts at the qualification test."""
    return members(actor).prefetch_related("sittings")


def out_of_attempts(actor: Member) -> list[Member]:
    """Those who have not passed the qualification test, and cannot take it again."""
    unqualified = members_with_attempts(actor).filter(is_qualified=False)
    return [member for member in unqualified if member.is_out_of_attempts]


def member(actor: Member, pk: int) -> Member:
    """One of `members`, or 404."""
    return get_object_or_404(members(actor), pk=pk)


def member_or_model(actor: Member, pk: int) -> Member:
    """Like `member`, but it also finds a model that works in the project."""
    actor.require(Role.ADMIN)
    return get_object_or_404(actor.project.members, pk=pk)


def open_invitations(actor: Member) -> QuerySet[Invitation]:
    actor.require(Role.ADMIN)
    return Invitation.usable().filter(project=actor.project).order_by("pk")


def invitation(secret: str) -> Invitation:
    """The invitation whose link contains `secret`, while it can be used."""
    if found := Invitation.find(secret):
        return found
    detail = _("This invitation has been used or has expired. Ask the admin for a new one.")
    raise RefusedError("invitation_used", detail)
