"""Reviewers who reject nearly every real variant. This needs no gold, so any team has it.

The variants may really be bad, so nobody is paused for it: an admin reads the reasons and decides.
"""

from collections import defaultdict

from django.db.models import F

from spanlock import review
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow.models import Activity, Assignment, Status, Verdict

# Only this many of a project's latest reviews are read, however large it grows.
REVIEWS_READ = 500


def frequent(project: Project) -> dict[int, list[int]]:
    """For each active reviewer who `rejects_most`, by id, the ids of their latest rejections.

    Verdicts in an open round are left out, since the admin may yet review it.
    """
    reviews = Assignment.objects.filter(
        member__project=project,
        member__state=Member.State.ACTIVE,
        member__is_reviewer=True,
        kind=Activity.REVIEW,
        state=Assignment.State.SUBMITTED,
        is_gold=False,
        touched_at__gte=F("member__active_since"),
    )
    latest = list(reviews.order_by("-pk").values_list("pk", flat=True)[:REVIEWS_READ])
    verdicts = Verdict.objects.filter(assignment__in=latest)
    verdicts = verdicts.exclude(variant__status__in=(Status.REVIEW, Status.SUPERSEDED))
    passes: dict[int, dict[int, bool]] = defaultdict(dict)
    rows = verdicts.order_by("-pk").values_list("assignment__member", "pk", "correct", "faithful")
    for member, pk, correct, faithful in rows:
        if len(passes[member]) < review.RECENT:
            passes[member][pk] = correct and faithful
    return {
        member: [pk for pk, is_passed in theirs.items() if not is_passed]
        for member, theirs in passes.items()
        if review.rejects_most(list(theirs.values()))
    }
