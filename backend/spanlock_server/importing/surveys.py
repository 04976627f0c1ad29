"""A large upload is read to its end by a job, whose findings complete the preview."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from django.db.models import QuerySet

from spanlock.errors import Problem
from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.forecast import Editable, Forecast, Taken
from spanlock.formats.corpus.preview import Preview, preview_corpus
from spanlock.formats.corpus.sentences import Sentence
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing.recipes import Recipe
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue

SURVEY = jobs.JobType("survey", Queue.BULK)
LARGE = 2**20  # Bytes. Up to here, a request reads the files in a few seconds.


def is_needed(corpus: Corpus) -> bool:
    """Whether the corpus's files are too large to read to their end in a request."""
    return sum(corpus.uploads.values_list("size", flat=True)) > LARGE


def of(corpus: Corpus) -> QuerySet[Job]:
    """The corpus's survey, if it has one. Deleting it also stops it."""
    return Job.objects.filter(
        project=corpus.project_id, kind=SURVEY.name, arguments__corpus_id=corpus.pk
    )


def start(corpus: Corpus, recipe: Recipe) -> None:
    """Have the files read by `recipe`, unless they are already. Call it with the corpus locked."""
    options = recipe.for_project(corpus.project).to_json()
    usable = of(corpus).filter(state__in=[*Job.PENDING, Job.State.DONE])
    if not any(job.arguments["options"] == options for job in usable):
        of(corpus).delete()
        jobs.enqueue(SURVEY, corpus.project_id, corpus_id=corpus.pk, options=options)


def read_whole(
    files: Sequence[InputFile], recipe: Recipe, progress: Callable[[], None] = lambda: None
) -> tuple[Preview, Taken | None]:
    """What the files hold; and, if they can be read to their end, how much `recipe` takes."""
    forecast = Forecast(recipe.selection)

    def each(sentence: Sentence) -> None:
        forecast.add(sentence)
        progress()

    reading = preview_corpus(files, recipe.reading, check=None, each=each)
    reading = replace(reading, editable=forecast.editable())
    return reading, forecast.taken() if reading.is_complete else None


def to_result(reading: Preview, taken: Taken | None) -> dict[str, object]:
    """What only the whole file tells, as a job's result."""
    return {
        "sentence_count": reading.sentence_count,
        "counts": dict(reading.counts),
        "refusal": reading.refusal and asdict(reading.refusal),
        "faults": [*map(asdict, reading.faults)],
        "warnings": [*map(asdict, reading.warnings)],
        "taken": taken,
        "references": reading.references,
        "editable": reading.editable,
    }


def completed(start: Preview, survey: Job) -> tuple[Preview, Taken | None]:
    """The preview of the files' `start`, with the findings of a finished `survey`."""
    result = survey.result
    reading = replace(
        start,
        sentence_count=result["sentence_count"],
        is_complete=bool(result["taken"]),
        counts=result["counts"],
        references=result["references"],
        editable=result["editable"] and Editable(*result["editable"]),
        refusal=result["refusal"] and Problem(**result["refusal"]),
        faults=tuple(Problem(**item) for item in result["faults"]),
        warnings=tuple(Problem(**item) for item in result["warnings"]),
    )
    return reading, result["taken"] and Taken(*result["taken"])
