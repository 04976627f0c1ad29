from spanlock_server.workflow.models.assignments import (
    ACTIVITY_AT,
    Activity,
    Assignment,
    Comment,
    FaultVerdict,
    Verdict,
)
from spanlock_server.workflow.models.cases import (
    LIVE,
    Case,
    Change,
    Destination,
    Round,
    Screening,
    Stage,
    Status,
    Variant,
)
from spanlock_server.workflow.models.drafts import Draft
from spanlock_server.workflow.models.faults import PlantedFault

__all__ = [
    "ACTIVITY_AT",
    "LIVE",
    "Activity",
    "Assignment",
    "Case",
    "Change",
    "Comment",
    "Destination",
    "Draft",
    "FaultVerdict",
    "PlantedFault",
    "Round",
    "Screening",
    "Stage",
    "Status",
    "Variant",
    "Verdict",
]
