"""Who the people of a restored project are on this installation.

A name proves nothing: this installation's `maria` may be someone else. So everyone gets a new
account without a password, unless the operator says which account is theirs.
"""

from collections.abc import Mapping
from itertools import chain, count

from django.db.models import Max

from spanlock_server.accounts.models import User
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member, Project
from spanlock_server.transfer.staging import unreachable_name

_NAME_LENGTH = 140  # Leaves room for a suffix.


def new_account(name: str) -> User:
    """An unsaved account without a password. `give_name` names it when the restore is done."""
    User.username_validator(name)
    user = User(username=unreachable_name())
    user.set_unusable_password()
    return user


def give_name(user: User, name: str) -> None:
    name = User.normalize_username(name)
    names = chain([name], (f"{name[:_NAME_LENGTH]}-{number}" for number in count(2)))
    free = (item for item in names if not User.objects.filter(username__iexact=item).exists())
    user.username = next(free)
    user.save(update_fields=["username"])


def check_known(known: Mapping[str, User], accounts: Mapping[str, User]) -> None:
    if strangers := sorted(known.keys() - accounts.keys()):
        detail = (
            f"The export has nobody named {strangers[0]}. Its members are: {', '.join(accounts)}."
        )
        raise RefusedError("unknown_person", detail, attr="accounts")
    if len(set(known.values())) < len(known):
        detail = "Two members of the exported project cannot share one account."
        raise RefusedError("shared_account", detail, attr="accounts")


def hand_over(project: Project, owner: User, known: Mapping[str, User]) -> Member:
    """Make the owner an admin, who may give password links to the new accounts and no others."""
    project.members.update(signed_up_here=True)
    project.members.filter(user__in=known.values()).update(signed_up_here=False)
    last = project.members.aggregate(number=Max("number", default=0))["number"]
    admin = {"is_admin": True, "state": Member.State.ACTIVE}
    member, _ = Member.objects.people().update_or_create(
        project=project, user=owner, defaults=admin, create_defaults={**admin, "number": last + 1}
    )
    return member
