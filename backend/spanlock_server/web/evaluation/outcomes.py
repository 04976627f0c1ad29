"""The case explorer, and two submissions side by side."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import path

from spanlock.languages import Language
from spanlock.reporting import display
from spanlock.scoring import CaseResult
from spanlock.scoring.results import SampleResult
from spanlock_server.evaluation import outcomes, selectors, splits
from spanlock_server.evaluation.alignment import bands
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.ranking import FIGURES, meanings, variant_notes
from spanlock_server.evaluation.reports import report_of
from spanlock_server.projects.models import Member
from spanlock_server.releases.selectors import sees_targets
from spanlock_server.web.evaluation.submissions import submission_page, type_with_code
from spanlock_server.web.pages import user_of
from spanlock_server.web.refusals import shown_on

CASES_PER_PAGE = 10
SIGNIFICANT = 0.05


class FilterForm(forms.Form):
    subset = forms.ChoiceField(required=False)
    action = forms.ChoiceField(label="Kind of change", required=False)
    distance = forms.ChoiceField(label="Distance to error", required=False)
    frequency = forms.ChoiceField(label="Word frequency", required=False)
    part_of_speech = forms.ChoiceField(required=False)
    error_type = forms.ChoiceField(required=False)
    unstable = forms.BooleanField(label="Only unstable cases", required=False)
    differ = forms.BooleanField(label="Only cases where the two systems differ", required=False)

    def __init__(self, data: Any, scores: Mapping[str, Any], *, is_comparison: bool) -> None:
        super().__init__(data)
        choices = {k: [it["label"] for it in v] for k, v in scores.get("breakdowns", {}).items()}
        choices["subset"] = sorted(scores.get("subsets", ()))
        for name, field in self.fields.items():
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "Any")] + [
                    (it, display.bucket_name(name, it, type_with_code))
                    for it in choices.get(name, ())
                ]
        if not is_comparison:
            del self.fields["differ"]


class ComparisonForm(forms.Form):
    other = forms.ModelChoiceField(Submission.objects.none(), label="Compare with")

    def __init__(self, data: Any, others: QuerySet[Submission]) -> None:
        super().__init__(data)
        field: Any = self.fields["other"]
        field.queryset = others
        field.label_from_instance = lambda other: f"{other.name} (#{other.pk})"


class Line(NamedTuple):
    """One output of a case. `side` tells two submissions apart."""

    label: str
    side: str
    sample: SampleResult
    changes: Sequence[str]
    cause: str


def explorer(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    context = _cases(request, actor, submission)
    split = request.GET.get("split", "")
    context["notes"] = variant_notes([selectors.scores(actor, submission, split)])
    return submission_page(request, actor, submission, "submissions/cases.html", **context)


def comparison(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    split = splits.chosen(submission.release, request.GET.get("split", ""))
    others = selectors.comparable(actor, submission, split)
    choice = ComparisonForm(request.GET if "other" in request.GET else None, others)
    context: dict[str, Any] = {"choice": choice, "has_others": others.exists()}
    if choice.is_valid():
        other = choice.cleaned_data["other"]
        with shown_on(choice):
            tested = outcomes.paired_test(actor, submission, other, split)
            context |= {"other": other, "warnings": tested.warnings, "meanings": meanings(tested)}
            context["differences"] = [
                (FIGURES[name], found, found.p_value < SIGNIFICANT)
                for name, found in tested.items()
            ]
            summaries = {
                f"{side}: {entry.name}": report_of(scores).overall
                for side, entry in (("1st", submission), ("2nd", other))
                if (scores := selectors.scores(actor, entry, split))
            }
            if any(it.causes for it in summaries.values()):
                context["table"] = display.causes_table(summaries)
            if sees_targets(actor, submission.release):
                context |= _cases(request, actor, submission, other)
    return submission_page(request, actor, submission, "submissions/comparison.html", **context)


def _cases(
    request: HttpRequest, actor: Member, submission: Submission, other: Submission | None = None
) -> dict[str, Any]:
    """A page of the cases that the filters find in `submission`, with those of `other` beside."""
    split = splits.chosen(submission.release, request.GET.get("split", ""))
    form = FilterForm(
        request.GET, submission.scores_on(split) or {}, is_comparison=other is not None
    )
    is_valid = form.is_valid()
    differ = form.cleaned_data.pop("differ", False)
    found = outcomes.outcomes(actor, submission, outcomes.Filter(split=split, **form.cleaned_data))
    if other and differ:
        found = outcomes.differing(found, other)
    pages = Paginator(found if is_valid else found.none(), CASES_PER_PAGE)
    rows = pages.get_page(request.GET.get("page"))
    beside = outcomes.by_number(actor, other, split, [row.number for row in rows]) if other else {}
    language = submission.release.language
    cases = [
        _case(
            {"1st": row.result, "2nd": beside[row.number].result} if other else {"": row.result},
            language,
        )
        for row in rows
    ]
    return {"form": form, "rows": rows, "cases": cases, "language": language}


def _case(results: dict[str, CaseResult], language: Language) -> dict[str, Any]:
    sides = [
        [
            Line(line.label, side, sample, line.changes, line.cause)
            for line, sample in zip(display.lines(result, language), result.samples, strict=True)
        ]
        for side, result in results.items()
    ]
    lines = [line for together in zip(*sides, strict=True) for line in together]
    return {
        "first": next(iter(results.values())),
        "results": results,
        "lines": lines,
        "bands": [
            list(zip(lines, rows, strict=True)) for rows in bands([line.sample for line in lines])
        ],
    }


urlpatterns = [
    path("submissions/<int:pk>/cases/", explorer, name="submission-cases"),
    path("submissions/<int:pk>/compare/", comparison, name="compare"),
]
