"""What a person has done in any project."""

from spanlock_server.accounts.models import User
from spanlock_server.workflow.models import Activity, Assignment


def has_annotated(user: User) -> bool:
    """Whether the user has ever been given a case to annotate. Their models' cases do not count."""
    own = Assignment.objects.filter(member__user=user, member__model_kind="")
    return own.filter(kind=Activity.ANNOTATION).exists()
