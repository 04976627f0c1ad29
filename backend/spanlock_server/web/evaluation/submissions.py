"""One submission: its status, its report, and what its owner can do with it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from spanlock.reporting import display
from spanlock.scoring import Report
from spanlock.scoring.breakdowns import BREAKDOWNS
from spanlock_server.evaluation import keys, outcomes, selectors, splits
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.ranking import FIGURES, MEANINGS, meanings
from spanlock_server.evaluation.reports import report_of
from spanlock_server.evaluation.services import predicting, resuming, submitting
from spanlock_server.projects.models import Member
from spanlock_server.releases.selectors import sees_targets
from spanlock_server.web.editing import EditForm
from spanlock_server.web.error_types import error_type
from spanlock_server.web.evaluation.submitting import ListingForm, ResumeForm
from spanlock_server.web.pages import page, posted, user_of
from spanlock_server.web.refusals import shown_on


class DetailsForm(EditForm, ListingForm):
    pass


def submission_page(
    request: HttpRequest, actor: Member, submission: Submission, template: str, **context: Any
) -> HttpResponse:
    """A page under the heading and the tabs of a submission."""
    submitting.note_seen(actor, submission)
    return page(
        request,
        actor,
        template,
        release=submission.release,
        submission=submission,
        split=splits.chosen(submission.release, request.GET.get("split", "")),
        is_owner=submission.owner_id == actor.pk,
        manages=selectors.manages(actor, submission) and not submission.is_baseline,
        sees_targets=sees_targets(actor, submission.release),
        runs_model=submission.job and submission.job.kind == predicting.PREDICT.name,
        stage=_stage(submission),
        waiting=selectors.waiting_reason(submission),
        **context,
    )


def type_with_code(code: str) -> str:
    """An error type in words, followed by ERRANT's code, which researchers know."""
    words = error_type(code)
    return code if words == code else f"{words} ({code})"


def report(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    return _report_page(request, actor, submission, ResumeForm(None, submission))


@require_POST
@sensitive_post_parameters("api_key", "endpoint")
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    submitting.require_owner(actor, submission)
    form = ResumeForm(request.POST, submission)
    if not selectors.can_resume(submission):  # Such as after a second click.
        return redirect("submission", pk)
    if form.is_valid():
        with shown_on(form):
            resuming.resume(actor, submission, **form.cleaned_data)
            return redirect("submission", pk)
    form.ask_for_key_again()
    return _report_page(request, actor, submission, form)


def status(request: HttpRequest, pk: int) -> HttpResponse:
    """What the page polls. When there is more to show than progress, it reloads."""
    actor, submission = selectors.submission_for(user_of(request), pk)
    if request.GET.get("stage") != _stage(submission):
        return HttpResponseClientRefresh()
    return submission_page(request, actor, submission, "submissions/progress.html")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    submitting.require_owner(actor, submission)
    initial = {name: getattr(submission, name) for name in submitting.DETAILS}
    form = DetailsForm(posted(request), initial=initial)
    if form.is_valid():
        with shown_on(form):
            submitting.change(actor, submission, form.changes)
            messages.success(request, "Your changes were saved.")
            return redirect("submission", pk)
    return submission_page(request, actor, submission, "submissions/edit.html", form=form)


@require_POST
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    submitting.change(actor, submission, {"is_published": "publish" in request.POST})
    return redirect("submission", pk)


def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    actor, submission = selectors.submission_for(user_of(request), pk)
    submitting.require_owner_or_admin(actor, submission)
    if request.method != "POST":
        return submission_page(request, actor, submission, "submissions/withdraw.html")
    submitting.withdraw(actor, submission)
    messages.success(request, "The submission was withdrawn.")
    return redirect("submission", pk)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    submitting.cancel(*selectors.submission_for(user_of(request), pk))
    return redirect("submission", pk)


def _report_page(
    request: HttpRequest, actor: Member, submission: Submission, resume_form: ResumeForm
) -> HttpResponse:
    split = request.GET.get("split", "")
    scores = selectors.scores(actor, submission, split)
    context = _laid_out(report_of(scores)) if scores else {}
    titles = {"subsets": "Subsets", "flips": "Flips", "error_types": "Edits by error type"}
    titles |= BREAKDOWNS
    withheld = (scores or {}).get("withheld", {})
    context |= {
        "withheld": [(titles[table], why) for table, why in withheld.items()],
        "fixes": outcomes.to_fix(actor, submission, split) if scores else [],
        "why_no_scores": selectors.why_no_scores(actor, submission, split),
        "endpoint": keys.public_url(submission.endpoint),
        "has_predictions": selectors.has_predictions(submission),
        "can_resume": selectors.can_resume(submission),
        "kept": submission.saved_answers.count(),
        "resume_form": resume_form,
    }
    return submission_page(request, actor, submission, "submissions/report.html", **context)


def _stage(submission: Submission) -> str:
    """What the submission waits for, if anything."""
    if not (submission.job and submission.job.is_pending):
        return ""
    return "details" if submission.scored_at else "score"


def _laid_out(report: Report) -> dict[str, Any]:
    figures = report.overall.scores.figures()
    return {
        "report": report,
        "headlines": [
            (FIGURES[name], figures[name], report.overall.intervals.get(name), MEANINGS[name])
            for name in display.MAIN_FIGURES
            if name in figures
        ],
        "meanings": meanings(name for name in FIGURES if name not in display.MAIN_FIGURES),
        "introduction": display.INTRODUCTION,
        "tables": list(display.tables(report, type_with_code)),
        "breakdowns_help": display.BREAKDOWNS_HELP,
        "bounds": display.bounds_chart(report),
        "breakdowns": [
            (
                display.breakdown_table(name, buckets, type_with_code),
                display.breakdown_chart(name, buckets, error_type),
            )
            for name in BREAKDOWNS
            if (buckets := report.breakdowns.get(name))
        ],
    }


urlpatterns = [
    path("submissions/<int:pk>/", report, name="submission"),
    path("submissions/<int:pk>/status/", status, name="submission-status"),
    path("submissions/<int:pk>/edit/", edit, name="edit-submission"),
    path("submissions/<int:pk>/publish/", publish, name="publish-submission"),
    path("submissions/<int:pk>/withdraw/", withdraw, name="withdraw-submission"),
    path("submissions/<int:pk>/resume/", resume, name="resume-submission"),
    path("submissions/<int:pk>/cancel/", cancel, name="cancel-submission"),
]
