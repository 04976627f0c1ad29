"""How a service says no. Pages and the API each turn these into their own kind of answer.

For "not yours to see" and "not your role", services raise Django's `Http404` and
`PermissionDenied`; for a bad file, the library's `InputError`.
"""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from django.http import Http404
from django.utils.translation import gettext as _


class GoneError(Http404):
    """Not found, with a message that says what probably happened. A page shows that message."""


class RefusedError(Exception):
    """The request breaks a rule. `code` is stable; `detail` is written for the person."""

    status = HTTPStatus.BAD_REQUEST

    def __init__(self, code: str, detail: str, **context: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.context = context

    @property
    def errors(self) -> Sequence[Mapping[str, object]]:
        return [{"code": self.code, "detail": self.detail, **self.context}]


class ConflictError(RefusedError):
    """The request was made for a state that has since changed."""

    status = HTTPStatus.CONFLICT


class ThrottledError(RefusedError):
    status = HTTPStatus.TOO_MANY_REQUESTS


class NotWorkingError(RefusedError):
    """The person has the role, but is paused or has yet to qualify."""

    status = HTTPStatus.FORBIDDEN


class RemovedError(RefusedError):
    """The project is as closed to a former member as to any outsider, but they are told why."""

    status = HTTPStatus.NOT_FOUND

    def __init__(self, project: object) -> None:
        detail = _(
            "An admin has removed you from the project “%(project)s”. What you submitted is kept. "
            "If this is a mistake, ask the admin to add you again."
        )
        super().__init__("removed", detail % {"project": project})
