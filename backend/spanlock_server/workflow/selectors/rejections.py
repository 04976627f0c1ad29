"""Reviewers who reject nearly every real variant. This needs no gold, so any team has it.

The variants may really be bad, so nobody is paused for it: an admin reads the reasons and decides.
"""

from collections import defaultdict

from django.db.models import Exists, Max, Min, OuterRef

from spanlock import review
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow.models import Activity, Assignment, Status, Verdict

# Only this many of a project's latest reviews are read, however large it grows.
REVIEWS_READ = 500


def frequent(project: Project) -> dict[int, list[int]]:
    """For each active reviewer who `rejects_most`, by id, the ids of their latest rejections.

    Verdicts in an open round are left out, since the admin may yet review it.
    """
    verdicts = Verdict.objects.filter(assignment__in=_latest_reviews(project))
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


def _latest_reviews(project: Project) -> list[int]:
    """Read backwards from the project's last review, because sorting them all takes far longer."""
    reviewers = project.members.filter(state=Member.State.ACTIVE, is_reviewer=True)
    reviews = Assignment.objects.filter(kind=Activity.REVIEW, state=Assignment.State.SUBMITTED)
    ends = reviews.filter(member__in=reviewers).aggregate(first=Min("pk"), last=Max("pk"))
    if not ends["last"]:
        return []
    theirs = reviewers.filter(pk=OuterRef("member"), active_since__lte=OuterRef("touched_at"))
    real = reviews.filter(Exists(theirs), is_gold=False, pk__range=(ends["first"], ends["last"]))
    return list(real.order_by("-pk").values_list("pk", flat=True)[:REVIEWS_READ])
