"""What to call a job on a page: what it does, and to what."""

from collections.abc import Iterator

from django.apps import apps
from django.db.models import Model

from spanlock_server.jobs.models import Job

TITLES = {
    "bundle": "Creating tables and figures",
    "check": "Checking variants",
    "draft": "Writing drafts",
    "explain_score": "Analysing a score in detail",
    "feedback": "Trying a draft on the systems under test",
    "freeze": "Creating a release",
    "import": "Importing a corpus",
    "model_review": "Reviewing with the reviewer model",
    "more_rounds": "Returning cases for another attempt",
    "plant": "Creating planted errors",
    "recall": "Sending work back",
    "recount": "Recounting the reviews needed",
    "relock": "Locking the errors of a changed target",
    "resample": "Choosing more variants for the audit",
    "review_again": "Sending cases back for review",
    "run_model": "Running a model",
    "score": "Scoring a submission",
    "suggest": "Suggesting words",
    "survey": "Reading an upload for its preview",
    "try_model": "Trying a model",
    "try_targets": "Running a system under test",
    "upgrade_scores": "Updating stored scores",
    "upgrade_trust": "Checking which stored verdicts count",
}


def name_of(job: Job) -> str:
    """The job's title for an admin, with the case, corpus or release that it works on."""
    kind = "try_model" if job.arguments.get("is_try") else job.kind
    title = TITLES.get(kind) or kind.replace("_", " ").capitalize()
    subject = next(_subjects(job), None)
    return f"{title}: {getattr(subject, 'case', subject)}" if subject else title


def _subjects(job: Job) -> Iterator[Model]:
    """The rows that an argument such as `case_id` names, and those that point at the job."""
    for model in apps.get_models():
        if pk := job.arguments.get(f"{model._meta.model_name}_id"):
            yield from model._default_manager.filter(pk=pk)
        elif any(field.related_model is Job and field.one_to_one for field in model._meta.fields):
            yield from model._default_manager.filter(job=job)
