"""How the reviewers behind a release did on known errors: planted ones, and bad gold variants."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow import accuracy
from spanlock_server.workflow.models import Activity, Assignment, Variant, Verdict

MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Record:
    """One person's or model's whole record. Without `counts`, none of their verdicts here do."""

    member: Member
    caught: int
    met: int
    was_paused: bool
    counts: bool

    @property
    def in_words(self) -> str:
        record = f"{self.caught:,} of {self.met:,}" if self.met else "Not tested"
        if self.was_paused:
            return (
                f"{record}. This reviewer was paused for mistakes, so their earlier verdicts do not"
                " count"
            )
        return record


def behind(project: Project, variants: QuerySet[Variant]) -> list[Record]:
    """Everyone who judged any of `variants`: most faults missed first, then the untested."""
    if not (judges := _judges(project, variants)):
        return []
    first = identity.first_accounts(project.pk)
    caught: dict[Member, list[bool]] = defaultdict(list)
    for pk, measured in accuracy.by_member(list(first)).items():
        caught[first[pk]] += measured.caught
    paused = {first[pk] for pk, pauses in project.members.values_list("pk", "pauses") if pauses}
    trusted = {first[pk] for pk, is_trusted in judges.items() if is_trusted}
    records = [
        Record(
            member, sum(caught[member]), len(caught[member]), member in paused, member in trusted
        )
        for member in {first[pk] for pk in judges}
    ]
    return sorted(records, key=lambda it: (it.caught - it.met, it.met, it.member.number))


def _judges(project: Project, variants: QuerySet[Variant]) -> dict[int, bool]:
    """By id, whether any of their verdicts on `variants` counts. One such verdict is read."""
    is_wanted = Exists(variants.filter(pk=OuterRef("variant")))
    reviews = Assignment.objects.filter(
        Exists(Verdict.objects.filter(is_wanted, assignment=OuterRef("pk"))),
        member=OuterRef("pk"),
        kind__in=(Activity.REVIEW, Activity.ADJUDICATION),
        is_gold=False,
    )
    counts = Exists(reviews.filter(is_trusted=True))
    trusted = [pk for pk, found in project.members.values_list("pk", counts) if found]
    distrusted = Assignment.objects.filter(is_trusted=False).values("member")
    others = project.members.filter(Exists(reviews), pk__in=distrusted).values_list("pk", flat=True)
    return dict.fromkeys(others, False) | dict.fromkeys(trusted, True)


def summary(records: Sequence[Record]) -> str:
    """The records of those whose verdicts count, in a sentence or two."""
    counting = [record for record in records if record.counts]
    tested = [record for record in counting if record.met]
    if not counting:
        return "Nobody reviewed these variants."
    if not tested:
        return "The reviewers were not tested on known errors."
    caught, met = sum(it.caught for it in tested), sum(it.met for it in tested)
    said = f"The reviewers caught {caught:,} of {met:,} known errors."
    if untested := len(counting) - len(tested):
        said += (
            f" {untested:,} of the {len(counting):,} reviewers {'was' if untested == 1 else 'were'}"
            " not tested."
        )
    return said


def facts(records: Sequence[Record]) -> dict[str, str]:
    """For the dataset card: the summary, the first `MOST_NAMED` of `records`, and every model."""
    named = [it for at, it in enumerate(records) if at < MOST_NAMED or it.member.is_model]
    each = {f"Known errors caught by {it.member.pseudonym}": it.in_words for it in named}
    return {"Known errors": summary(records), **each}
