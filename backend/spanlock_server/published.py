"""A project that is being restored is staged: its rows are stored, and nothing may act on them.

All work starts from a project, a member, a job, a model or a public board. Their managers leave out
what is staged, so no page, job or periodic task can find it.
"""

from typing import Any, TypeVar

from django.db import models

# A staged project's slug starts with this. No address, form or command takes such a slug.
STAGED_MARK = "~"

Row = TypeVar("Row", bound=models.Model)


class Published(models.Manager[Row]):
    """The rows of projects that are not staged, for a model with a foreign key `project`.

    For another model, a subclass sets `path`: the lookup from a row to its project.
    """

    path = "project"

    def get_queryset(self) -> models.QuerySet[Row]:
        # A subquery, because a join would widen row locks and make conditional updates unsafe.
        link, *further = self.path.split("__")
        parent: Any = self.model._meta.get_field(link).related_model
        is_staged = {"__".join([*further, "slug", "startswith"]): STAGED_MARK}
        staged = parent._base_manager.filter(**is_staged).values("pk")
        return super().get_queryset().exclude(**{f"{link}__in": staged})
