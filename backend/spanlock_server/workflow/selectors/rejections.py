"""Reviewers who reject nearly every real variant. This needs no gold, so any team has it.

The variants may really be bad, so nobody is paused for it: an admin reads the reasons and decides.
"""

from collections import defaultdict

from django.db.models import Exists, Max, Min, OuterRef, Subquery

from spanlock import review
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow.models import Activity, Assignment, Status, Variant, Verdict

# Only this many of a project's latest reviews are read, however large it grows.
REVIEWS_READ = 500


def frequent(project: Project) -> dict[int, list[int]]:
    """For each active reviewer who `rejects_most`, by id, the ids of their latest rejections.

    Verdicts in an open round are left out, since the admin may yet review it.
    """
    reviewers = _latest_reviews(project)
    left_out = Variant.objects.filter(
        pk=OuterRef("variant"), status__in=(Status.REVIEW, Status.SUPERSEDED)
    )
    verdicts = Verdict.objects.filter(~Exists(left_out), assignment__in=list(reviewers))
    passes: dict[int, dict[int, bool]] = defaultdict(dict)
    rows = verdicts.order_by("-pk").values_list("assignment", "pk", "correct", "faithful")
    for assignment, pk, correct, faithful in rows:
        if len(theirs := passes[reviewers[assignment]]) < review.RECENT:
            theirs[pk] = correct and faithful
    return {
        member: [pk for pk, is_passed in theirs.items() if not is_passed]
        for member, theirs in passes.items()
        if review.rejects_most(list(theirs.values()))
    }


def _latest_reviews(project: Project) -> dict[int, int]:
    """By the id of each review, that of its reviewer.

    They are read backwards from the project's last one, because sorting them all takes far longer.
    """
    reviewers = project.members.filter(state=Member.State.ACTIVE, is_reviewer=True)
    reviews = Assignment.objects.filter(kind=Activity.REVIEW, state=Assignment.State.SUBMITTED)
    own = reviews.filter(member=OuterRef("pk")).order_by("pk").values("pk")
    ends = reviewers.aggregate(first=Min(Subquery(own[:1])), last=Max(Subquery(own.reverse()[:1])))
    if not ends["last"]:
        return {}
    theirs = reviewers.filter(pk=OuterRef("member"), active_since__lte=OuterRef("touched_at"))
    real = reviews.filter(Exists(theirs), is_gold=False, pk__range=(ends["first"], ends["last"]))
    return dict(real.order_by("-pk").values_list("pk", "member")[:REVIEWS_READ])
