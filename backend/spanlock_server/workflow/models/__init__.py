from spanlock_server.workflow.models.assignments import Assignment, Comment, Kind, Verdict
from spanlock_server.workflow.models.cases import LIVE, Case, Change, Round, Stage, Status, Variant

__all__ = [
    "LIVE",
    "Assignment",
    "Case",
    "Change",
    "Comment",
    "Kind",
    "Round",
    "Stage",
    "Status",
    "Variant",
    "Verdict",
]
