"""What a release of a project's own work would contain now, and what it would leave out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from django.db.models import Count, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from spanlock import cases
from spanlock.cases import Approval, Origin, Provenance
from spanlock.extraction.workers import batches
from spanlock.formats.release.card import Figure
from spanlock_server.corpora.models import Original
from spanlock_server.projects import identity
from spanlock_server.projects.models import Project
from spanlock_server.releases import reviewers, secrecy
from spanlock_server.releases.models import ALPHA
from spanlock_server.workflow import trust
from spanlock_server.workflow.models import Case, Stage, Status, Variant
from spanlock_server.workflow.selectors import audits, quality
from spanlock_server.workflow.selectors.browsing import SENT_BACK
from spanlock_server.workflow.services import recalling

CASES_AT_ONCE = 500
MOST_IDS_IN_A_QUERY = 10_000
REASONS = {
    **{stage.value: f"Not complete: {stage.label.lower()}" for stage in Stage},
    Stage.FLAGGED: "Flagged, and waiting for an admin",
    Stage.RETIRED: "Retired",
    "gold": "Gold cases, which are used to test reviewers",
    "subset": "In a subset that was not chosen",
    "sent_back": "Sent back for review",
    "given_away": "Their targets are hidden in one release, and would be visible in another",
}

_SUBSET = Coalesce(
    NullIf("original__subset", Value("")), "original__corpus__name", output_field=TextField()
)


@dataclass(frozen=True, slots=True)
class Scope:
    """Which of a project's `releasable` cases to take: those of `subsets`, except `without`."""

    project: Project
    releasable: QuerySet[Case]
    subsets: Collection[str]
    without: Collection[int] = ()

    @classmethod
    def of(cls, project: Project, subsets: Collection[str] = ()) -> "Scope":
        """The complete cases of `subsets`, or of all, less those that are to be sent back."""
        query = recalling.held_back(project).order_by().values_list("case", flat=True).distinct()
        # Looked up once for all later queries, unless they are too many to pass as parameters.
        ids = list(query[:MOST_IDS_IN_A_QUERY])
        held_back = ids if len(ids) < MOST_IDS_IN_A_QUERY else query
        complete = project.cases.filter(stage=Stage.COMPLETE, gold_round=None)
        return cls(project, complete.exclude(pk__in=held_back), subsets)

    def sizes(self) -> dict[str, int]:
        """The number of `releasable` cases in each subset, chosen or not."""
        return dict(sorted(self.releasable.values_list(_SUBSET).annotate(n=Count("*"))))

    def cases(self) -> QuerySet[Case]:
        found = self.releasable.exclude(pk__in=self.without).alias(subset=_SUBSET)
        return found.filter(subset__in=self.subsets) if self.subsets else found

    def variants(self) -> QuerySet[Variant]:
        return Variant.objects.filter(case__in=self.cases().values("pk"))


@dataclass(frozen=True, slots=True)
class LeftOut:
    code: str
    reason: str
    cases: int


@dataclass(frozen=True, slots=True)
class Preview:
    """`subsets` counts the cases fit for release in each subset, chosen or not.

    `records` are those of the reviewers of its cases.
    """

    cases: int
    subsets: dict[str, int]
    left_out: list[LeftOut]
    origins: dict[str, int]
    approvals: dict[str, int]
    records: list[reviewers.Record]

    @property
    def has_misses(self) -> bool:
        return any(record.counts and record.caught < record.met for record in self.records)

    @property
    def known_errors(self) -> str:
        return reviewers.summary(self.records)


def preview(scope: Scope) -> Preview:
    """What a release of `scope` would contain now, and why each other case is left out."""
    project = scope.project
    sizes = scope.sizes()
    chosen = sum(n for name, n in sizes.items() if not scope.subsets or name in scope.subsets)
    taken = chosen - len(scope.without)
    others = Counter(dict(project.cases.values_list("stage").annotate(n=Count("*"))))
    sent_back = Counter(project.cases.filter(SENT_BACK).values_list("stage", flat=True))
    others -= sent_back
    others["gold"] = project.cases.filter(stage=Stage.COMPLETE, gold_round__gt=0).count()
    others["sent_back"] = others.pop(Stage.COMPLETE, 0) - others["gold"] - sum(sizes.values())
    others["sent_back"] += sent_back.total()
    others["subset"] = sum(sizes.values()) - chosen
    others["given_away"] = len(scope.without)
    origins: Counter[str] = Counter()
    approvals: Counter[str] = Counter()
    accepted = scope.variants().filter(status=Status.ACCEPTED).order_by()
    for origin, approval, count in accepted.values_list("origin", "approval").annotate(
        n=Count("*")
    ):
        origins[origin] += count
        approvals[approval] += count
    left_out = [
        LeftOut(str(code), why, others[code]) for code, why in REASONS.items() if others[code]
    ]
    records = reviewers.behind(project, scope.variants())
    return Preview(taken, sizes, left_out, dict(origins), dict(approvals), records)


def complete_cases(scope: Scope) -> Iterator[tuple[int, cases.Case]]:
    """Each case with the key of its original; subset by subset, in the order of import."""
    project = scope.project
    pseudonyms = {pk: first.pseudonym for pk, first in identity.first_accounts(project.pk).items()}
    # A release of people's work alone keeps the columns that it has always had.
    by_named_model = Q(origin=Origin.MODEL) & ~Q(model_name="")
    by_models = by_named_model | Q(origin=Origin.SYNTHETIC) | ~Q(screening="")
    has_models = scope.variants().filter(by_models).exists()
    # Sorted here, because databases differ on the order of names.
    order = sorted(scope.cases().values_list(_SUBSET, "pk", "original"))
    for batch in batches(order, lambda _: 1, CASES_AT_ONCE):
        originals = Original.objects.in_bulk([original for _, _, original in batch])
        pks = [pk for _, pk, _ in batch]
        variants = _accepted(pks, pseudonyms, _approvers(pks, pseudonyms) if has_models else {})
        for subset, pk, original_id in batch:
            original = originals[original_id]
            yield (
                original_id,
                cases.Case(
                    original.pair,
                    tuple(variants[pk]),
                    id=original.external_id or f"{subset}-{original.number or pk}",
                    subset=subset,
                    split=original.split,
                    locks=original.locks,
                    extra=original.extra,
                    language=project.language,
                ),
            )


def given_away(scope: Scope, *, is_hidden: bool = True) -> secrecy.GivenAway | None:
    """The hidden targets that a release of `scope` would reveal, or that others reveal of it.

    `is_hidden` says whether that release would hide its own targets.
    """
    cases = (keys for _, keys in _keys(scope))
    return secrecy.given_away(scope.project, cases, is_hidden=is_hidden)


def not_given_away(scope: Scope, *, is_hidden: bool) -> Scope:
    """`scope` without the cases that are `given_away`."""
    if not (found := given_away(scope, is_hidden=is_hidden)):
        return scope
    return replace(scope, without=[pk for pk, keys in _keys(scope) if found.includes(keys)])


def _keys(scope: Scope) -> Iterator[tuple[int, secrecy.Keys]]:
    original = [f"original__{name}" for name in ("source", "target", "other_targets")]
    rows = scope.cases().values_list("pk", *original).iterator()
    for batch in batches(rows, lambda _: 1, CASES_AT_ONCE):
        accepted = Variant.objects.filter(case__in=[pk for pk, *_ in batch], status=Status.ACCEPTED)
        sources = defaultdict(list)
        for pk, source in accepted.order_by().values_list("case", "source"):
            sources[pk].append(source)
        for pk, source, target, others in batch:
            yield pk, secrecy.keys(source, [target, *others], sources[pk])


def joined_subsets(scope: Scope) -> dict[str, int]:
    """The subsets that several imports share only by having one name, and how many do."""
    unnamed = scope.releasable.filter(original__subset="").values_list("original__corpus__name")
    counted = unnamed.annotate(n=Count("original__corpus", distinct=True)).filter(n__gt=1)
    return dict(sorted(counted))


def review_figures(scope: Scope) -> dict[str, object]:
    """For the card. Rejected revisions count too: the accepted ones alone would flatter."""
    project, variants = scope.project, scope.variants()
    agreement = {
        question: {
            "Variants judged twice or more": found.variants,
            "Raw agreement": found.raw,
            ALPHA: found.coefficient,
        }
        for question, found in quality.agreements(variants, most_pairs=0).overall.items()
        if found.variants
    }
    facts: dict[str, Figure] = {
        "Reviewers per variant": project.reviewers_per_variant,
        "Share of annotators' cases sent to review": f"{project.review_share}%",
    }
    for number, share in quality.acceptance(variants).by_round.items():
        facts[f"Variants accepted in round {number}"] = f"{share.part:,} of {share.whole:,}"
    if (audit := audits.audit(project, variants)) and audit.accepted:
        facts["Variants accepted on a model's review alone"] = f"{audit.accepted:,}"
        facts["Estimated share of those that are faulty"] = audit.in_words
    facts |= reviewers.facts(reviewers.behind(project, variants))
    if project.is_demo:
        facts["Demo data"] = "Sentences, variants and reviews that came with it are model-written"
    return {"agreement": agreement, "facts": facts}


def _approvers(pks: list[int], pseudonyms: dict[int, str]) -> dict[int, list[str]]:
    """By variant of the cases `pks`, the people and models that passed it, earliest first."""
    passes = trust.counted().filter(variant__case__in=pks, correct=True, faithful=True)
    found = defaultdict(list)
    for variant, member in passes.order_by("pk").values_list("variant", "assignment__member"):
        found[variant].append(pseudonyms[member])
    return found


def _accepted(
    pks: list[int], pseudonyms: dict[int, str], approvers: dict[int, list[str]]
) -> dict[int, list[cases.Variant]]:
    rows = Variant.objects.filter(case__in=pks, status=Status.ACCEPTED).order_by("slot")
    found = defaultdict(list)
    for row in rows.defer("warnings", "reason", "verdict_summary"):
        origin = Origin(row.origin)
        # Whoever sent an imported or synthetic draft back unchanged did not write it.
        is_theirs = row.author_id and origin in (Origin.PERSON, Origin.MODEL)
        author = row.model_name or (pseudonyms[row.author_id or 0] if is_theirs else "")
        made = Provenance(
            origin,
            Approval(row.approval),
            author,
            row.round_number,
            row.assisted,
            approvers=tuple(approvers.get(row.pk, ())),
            against=tuple(row.against),
        )
        others = tuple(row.other_targets)
        variant = cases.Variant(
            row.source, row.target, row.perturbation, made, other_targets=others
        )
        found[row.case_id].append(variant)
    return found
