"""Which members are one person. A crowd worker has an account for each study that they join."""

from django.db.models.functions import Lower

from spanlock_server.projects.models import Member

_PLATFORM_ID = Lower("worker__platform_id")


def accounts(member: Member) -> list[int]:
    """The ids of all the members of the project who are this person, `member` among them."""
    if member.quota is None:
        return [member.pk]
    team = Member.objects.filter(project=member.project_id).annotate(known_as=_PLATFORM_ID)
    same = team.filter(known_as__in=team.filter(pk=member.pk).values("known_as"))
    return list(same.values_list("pk", flat=True)) or [member.pk]


def answers_for(member: Member) -> list[int]:
    """The ids of the members whose work is this member's own, so that they may not judge it.

    A model that works through someone's account may not judge what that person wrote.
    """
    if member.model_kind != Member.Kind.CLIENT:
        return accounts(member)
    owner = Member.objects.people().filter(project=member.project_id, user=member.user_id)
    return [member.pk, *owner.values_list("pk", flat=True)]


def first_accounts(project_id: int) -> dict[int, Member]:
    """By the id of each member of the project, the first account of the same person."""
    members = Member.objects.filter(project=project_id)
    known_as = dict(members.values_list("pk", _PLATFORM_ID))
    first: dict[str | int, Member] = {}
    return {
        member.pk: first.setdefault(known_as.get(member.pk) or member.pk, member)
        for member in members.select_related("user")
    }
