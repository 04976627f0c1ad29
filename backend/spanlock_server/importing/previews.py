"""What an import would do, for the admin to check before it runs."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.forecast import Forecast, Taken
from spanlock.formats.corpus.preview import Preview, preview_corpus
from spanlock.formats.corpus.sampling import Selection, with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing import staging, surveys
from spanlock_server.importing.recipes import Recipe
from spanlock_server.jobs import uploads
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import Run

CHECKED = 20_000  # Sentences of a large upload that a request reads.


@dataclass(frozen=True, slots=True)
class PreviewedSentence:
    """One of the first sentences, with its locks. `left_out` says why it would not come in."""

    sentence: Sentence
    left_out: str

    @property
    def extra(self) -> list[tuple[str, str]]:
        """As pairs: in a template, a column named `items` would hide the mapping's method."""
        return list(self.sentence.extra.items())


@dataclass(frozen=True, slots=True)
class CorpusPreview:
    """`taken` is what the filters and the sample take, if the files were read to their end.

    `is_pending` says that a job is still reading them.
    """

    reading: Preview
    first: list[PreviewedSentence]
    taken: Taken | None
    is_pending: bool = False

    @property
    def has_variants(self) -> bool:
        return any(sentence.variants for sentence in self.reading.sentences)


@contextmanager
def opened(corpus: Corpus) -> Iterator[list[InputFile]]:
    """The corpus's files, in the order in which they were given."""
    with ExitStack() as stack:
        yield [stack.enter_context(uploads.opened(item)) for item in corpus.uploads.order_by("pk")]


def preview(corpus: Corpus, *, whole: bool = True) -> CorpusPreview:
    """Of the stored files. It covers only their start unless `whole`, or while a job reads them."""
    recipe = Recipe.of(corpus)
    with opened(corpus) as files:
        if whole and not surveys.is_needed(corpus):
            return preview_files(corpus, files)
        survey = surveys.of(corpus).first()
        if survey and survey.state == Job.State.DONE:
            start = preview_corpus(files, recipe.reading, check=100)
            return _shown(corpus, *surveys.completed(start, survey))
        forecast = Forecast(recipe.selection)
        reading = preview_corpus(files, recipe.reading, check=CHECKED, each=forecast.add)
    if reading.is_complete:
        reading = replace(reading, editable=forecast.editable() if whole else None)
        return _shown(corpus, reading, forecast.taken() if whole else None)
    return replace(_shown(corpus, reading, None), is_pending=bool(survey and survey.is_pending))


def preview_files(corpus: Corpus, files: Sequence[InputFile]) -> CorpusPreview:
    """Of whole files that are not stored, for a corpus that need not be."""
    return _shown(corpus, *surveys.read_whole(files, Recipe.of(corpus)))


def survey_corpus(run: Run, corpus_id: int, options: dict[str, object]) -> None:
    """The job that reads a large upload to its end."""
    with opened(Corpus.objects.get(pk=corpus_id)) as files:
        found = surveys.read_whole(files, Recipe.from_json(options), partial(run.progress, 0, 1))
    with run.finishing(**surveys.to_result(*found)):
        pass


def _shown(corpus: Corpus, reading: Preview, taken: Taken | None) -> CorpusPreview:
    recipe = Recipe.of(corpus)
    sentences = list(with_locks(staging.prepared(reading.sentences, recipe.benchmark)))
    known = staging.known(corpus, sentences)
    return CorpusPreview(
        reading,
        [PreviewedSentence(item, _why_not(item, recipe.selection, known)) for item in sentences],
        taken,
    )


def _why_not(sentence: Sentence, selection: Selection, known: set[int]) -> str:
    if not selection.accepts_length(sentence):
        return "Left out by the length filter"
    if not selection.accepts_errors(sentence):
        return "Left out by the error filter"
    return "Already in the project" if staging.fingerprint(sentence) in known else ""
