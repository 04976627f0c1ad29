"""Load the demo project, once."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from spanlock_server.accounts.models import User
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Project, Role

PEOPLE = {
    "annotator1": Role.ANNOTATOR,
    "annotator2": Role.ANNOTATOR,
    "reviewer1": Role.REVIEWER,
    "reviewer2": Role.REVIEWER,
    "reviewer3": Role.REVIEWER,
    "researcher": Role.RESEARCHER,
}


def demo_accounts() -> QuerySet[User]:
    return User.objects.filter(is_demo=True).order_by("pk")


@transaction.atomic
def load_demo(say: Callable[[str], object]) -> None:
    if Project.objects.filter(is_demo=True).exists():
        return
    say("Loading the demo, once.")
    owner = User.objects.create_user("admin", is_demo=True, can_create_projects=True)
    admin = projects.create_project(owner, name="Demo", slug="demo", is_demo=True)
    for name, role in PEOPLE.items():
        user = User.objects.create_user(name, is_demo=True)
        projects.add_member(admin, user, [role], is_qualified=True)
