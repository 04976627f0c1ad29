"""A benchmark's variants as work: valid ones form a round without an author, the rest are drafts.

`plan` does all that is slow, outside any transaction. `stage` only stores, and `publish` shows.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from spanlock import cases
from spanlock.cases import Approval, Origin
from spanlock.checks.audit import CaseAudit, VariantAudit, audit
from spanlock.checks.registry import Level
from spanlock.edits import Edit, diff
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.languages.traits import Traits, describe_all
from spanlock.locks import touched
from spanlock_server.importing.recipes import BenchmarkOptions, Destination
from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import Case, Change, Draft, Round, Stage, Status, Variant
from spanlock_server.workflow.models.cases import STAGED
from spanlock_server.workflow.services import planting
from spanlock_server.workflow.spares import MOST_SPARES
from spanlock_server.workflow.translating import stored_warning

Json = dict[str, Any]


@dataclass(slots=True)
class Plan:
    """One case's start: the fields of each `Variant` and `Draft`, and each variant's `traits`."""

    wanted: int
    variants: list[Json] = field(default_factory=list)
    perturbations: list[Sequence[Edit]] = field(default_factory=list)
    traits: list[list[Traits]] = field(default_factory=list)
    drafts: list[Json] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)


def plan(
    sentences: Sequence[Sentence], options: BenchmarkOptions, project: Project
) -> list[Plan | None]:
    """A plan for each sentence that has variants. They must have locks, and one language."""
    with_variants = [sentence.case for sentence in sentences if sentence.variants]
    audits = audit(with_variants, warn=options.variants is Destination.REVIEW)
    wanted = project.variants_per_case
    plans = [
        _plan(item, next(audits), options, wanted) if item.variants else None for item in sentences
    ]
    begun = [(item, it) for item, it in zip(sentences, plans, strict=True) if it and it.variants]
    originals = [(item.source.split(), item.locks or (), it.perturbations) for item, it in begun]
    described = describe_all(originals, get_language(sentences[0].language))
    for (_, it), traits in zip(begun, described, strict=True):
        it.traits = traits
    return plans


def stage(project: Project, plans: Mapping[int, Plan]) -> None:
    """Store the cases of these originals, where nobody sees them yet."""
    staged = Case.objects.bulk_create(_case(project, pk, item) for pk, item in plans.items())
    Draft.objects.bulk_create(
        Draft(case_id=case.pk, **given)
        for case, item in zip(staged, plans.values(), strict=True)
        for given in item.drafts
    )
    begun = [pair for pair in zip(staged, plans.values(), strict=True) if pair[1].variants]
    rounds = Round.objects.bulk_create(
        Round(case_id=case.pk, is_closed=not item.outcomes[Status.REVIEW]) for case, item in begun
    )
    its_round = Subquery(Round.objects.filter(case=OuterRef("pk")).values("pk"))
    Case.with_staged.filter(pk__in=[case.pk for case, _ in begun]).update(round=its_round)
    variants = Variant.objects.bulk_create(
        Variant(project_id=project.pk, case_id=case.pk, round_id=round_.pk, round_number=1, **given)
        for (case, item), round_ in zip(begun, rounds, strict=True)
        for given in item.variants
    )
    described = (changes for _, item in begun for changes in item.traits)
    Change.objects.bulk_create(
        Change(project_id=project.pk, variant_id=variant.pk, **asdict(change))
        for variant, changes in zip(variants, described, strict=True)
        for change in changes
    )


def publish(project: Project, staged: QuerySet[Case]) -> None:
    """Give staged cases their first stage, each as `flow.advance` would leave it."""
    today, reviewers = timezone.localdate(), project.reviewers_per_variant
    staged.exclude(completed_on=None).update(stage=Stage.COMPLETE, completed_on=today)
    if staged.filter(round__is_closed=False).update(stage=Stage.REVIEW, places_left=reviewers):
        planting.make_soon(project)
    staged.update(stage=Stage.OPEN, places_left=1)


def _case(project: Project, original_id: int, item: Plan) -> Case:
    case = Case(project_id=project.pk, original_id=original_id, wanted=item.wanted)
    case.stage, case.places_left, case.has_drafts = STAGED, 0, bool(item.drafts)
    if item.outcomes[Status.ACCEPTED] == item.wanted:
        case.completed_on = timezone.localdate()
    return case


def _plan(sentence: Sentence, audited: CaseAudit, options: BenchmarkOptions, wanted: int) -> Plan:
    result = Plan(wanted)
    pairs = list(zip(sentence.variants, audited.variants, strict=True))
    if len(pairs) > wanted:
        result.outcomes["surplus"] = len(pairs) - wanted
        pairs.sort(key=lambda pair: not pair[1].is_clean)
        result.drafts = [
            _draft(sentence, variant, found, _made(variant, options))
            for variant, found in pairs[wanted : wanted + MOST_SPARES]
            if found.is_clean
        ]
        del pairs[wanted:]
    for slot, (variant, found) in enumerate(pairs):
        made = _made(variant, options)
        if not found.is_clean or options.variants is Destination.DRAFTS:
            result.drafts.append(_draft(sentence, variant, found, made) | {"slot": slot})
            result.outcomes["drafts" if found.is_clean else "faulty"] += 1
            continue
        was_searched = "against" in made and made["origin"] is Origin.MODEL
        needs_review = made["origin"] is Origin.SYNTHETIC or was_searched
        is_accepted = options.variants is Destination.ACCEPTED and not needs_review
        status = Status.ACCEPTED if is_accepted else Status.REVIEW
        result.outcomes[status.value] += 1
        result.perturbations.append(found.perturbation or ())
        result.variants.append(
            {
                "slot": slot,
                **made,
                "assisted": bool(variant.provenance and variant.provenance.assisted),
                "edits": _stored(result.perturbations[-1]),
                "source": variant.source,
                "target": variant.target,
                "other_targets": list(variant.other_targets),
                "status": status,
                "approval": Approval.UNREVIEWED if is_accepted else "",
                "warnings": [stored_warning(item) for item in found.findings],
            }
        )
    return result


def _made(variant: cases.Variant, options: BenchmarkOptions) -> Json:
    """Who made it, as fields of a `Variant` or a `Draft`."""
    made: Json = {"origin": _origin(variant, options)}
    if (given := variant.provenance) and given.against:
        made["against"] = list(given.against)
    if given and given.author and made["origin"] is Origin.MODEL:
        made["model_name"] = given.author[:200]
    return made


def _origin(variant: cases.Variant, options: BenchmarkOptions) -> Origin:
    """Whoever wrote it elsewhere, it is no work of this project's people."""
    if options.synthetic:
        return Origin.SYNTHETIC
    origin = variant.provenance.origin if variant.provenance else Origin.IMPORTED
    return Origin.IMPORTED if origin is Origin.PERSON else origin


def _draft(sentence: Sentence, variant: cases.Variant, found: VariantAudit, made: Json) -> Json:
    """What can be kept of a variant for an annotator to start from, and what is wrong with it."""
    edits = found.perturbation
    reasons = [item.detail for item in found.findings if item.level is not Level.WARNING]
    if edits is None:
        changes = diff(sentence.source.split(), variant.source.split())
        edits = tuple(edit for edit in changes if not touched(edit, sentence.locks or ()))
        source = get_language(sentence.language).show(variant.source)
        reasons.append(f"The imported text was: {source}")
    return {"edits": _stored(edits), **made, "reason": " ".join(reasons)}


def _stored(edits: Sequence[Edit]) -> list[Json]:
    return [{"start": edit.start, "end": edit.end, "text": edit.text} for edit in edits]
