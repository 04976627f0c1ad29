"""Take a corpus's files in, and start, cancel or discard its import."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import PurePath

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from spanlock.cases import Origin
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.text import check_size
from spanlock.formats.corpus.preview import Preview, preview_corpus
from spanlock.formats.reading import read
from spanlock.languages.detection import names
from spanlock_server.accounts import throttling
from spanlock_server.corpora.models import Corpus
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.importing import previews, staging, surveys
from spanlock_server.importing.recipes import SYNTHETIC_NEEDS_PEOPLE, Destination, Recipe
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs import uploads
from spanlock_server.jobs.models import Job, Queue, Upload
from spanlock_server.jobs.running import SupersededError
from spanlock_server.jobs.turns import Turns
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import change_settings, has_sentences, note
from spanlock_server.workflow.models import Case

IMPORT = jobs.JobType("import", Queue.BULK)
PREVIEW_LIFETIME = timedelta(days=7)
DEFAULTS = Recipe()


def import_files(
    actor: Member, files: Sequence[InputFile], name: str = "", recipe: Recipe = DEFAULTS
) -> Corpus:
    """Import `files` as `recipe` says, with no preview. `name` defaults to the first file's.

    Several files are parallel text, the sources first.
    """
    files = checked_uploads(actor, files)
    recipe = in_its_language(actor.project, files, recipe)
    found = preview_corpus(files, recipe.for_project(actor.project).reading)
    _require_importable(found, recipe)
    _require_language(found, recipe.reading.language)
    with uploads.storing(files) as stored:
        return _enqueue(actor, _create(actor, stored, name, recipe))


def upload(
    actor: Member, files: Sequence[InputFile], name: str = "", recipe: Recipe = DEFAULTS
) -> Corpus:
    """Store `files` for a preview, unless they are wrong in a way that no option fixes.

    The arguments are those of `import_files`.
    """
    files = checked_uploads(actor, files)
    recipe = in_its_language(actor.project, files, recipe)
    found = preview_corpus(files, recipe.for_project(actor.project).reading)
    has_choices = found.columns or found.sheets or len(found.annotators) > 1
    is_misread = found.refusal and found.refusal.code == "bad_encoding"
    if not (has_choices or is_misread) and (found.refusal or not found.sentences):
        _require_importable(found, recipe)
    expired = timezone.now() - PREVIEW_LIFETIME
    with transaction.atomic():
        forgotten = actor.project.corpora.filter(is_preview=True, created_at__lt=expired)
        for corpus in forgotten.select_for_update():
            _delete(corpus)
    with uploads.storing(files) as stored:
        corpus = _create(actor, stored, name, recipe)
        if surveys.is_needed(corpus):
            surveys.start(corpus, replace(recipe, reading=found.options))
    return corpus


def change(actor: Member, corpus: Corpus, name: str, recipe: Recipe) -> Corpus:
    """Give a new `name` and `recipe` to an import that is not started, failed or cancelled."""
    actor.require(Role.ADMIN)
    _require_waiting(corpus)
    with previews.opened(corpus) as files:
        found = preview_corpus(files, recipe.reading, check=1)
    if found.refusal and found.refusal.code == "no_header":
        raise RefusedError("bad_option", found.refusal.detail, attr="header_line")
    with _locked(actor, corpus) as corpus:
        _require_waiting(corpus)
        corpus.name, corpus.options = name or corpus.name, recipe.to_json()
        corpus.save()
        if surveys.is_needed(corpus):
            # With the guesses filled in, so that confirming them does not start it again.
            surveys.start(corpus, replace(recipe, reading=found.options))
    return corpus


def rename(actor: Member, corpus: Corpus, name: str) -> Corpus:
    """Give a corpus a new `name`, which is also the subset of its sentences that name none."""
    with _locked(actor, corpus) as corpus:
        if name != corpus.name:
            note(actor, "corpus.renamed", before=corpus.name, after=name)
            corpus.name = name
            corpus.save(update_fields=["name"])
    return corpus


def require_meaning_of_empty_targets(corpus: Corpus) -> None:
    """Refuse if the files have empty targets, and the recipe does not say what they mean."""
    options = Recipe.of(corpus).reading
    if options.empty_target:
        return
    with previews.opened(corpus) as files:
        if read(files, options).layout.has_edits:
            return
    found = previews.preview(corpus)
    if found.reading.has_unexplained_empty_targets:
        raise RefusedError("bad_option", "Choose what the empty targets mean.", attr="empty_target")
    if found.is_pending:
        detail = (
            "The file is still being read. Wait a moment, or choose now what an empty target means."
        )
        raise RefusedError("bad_option", detail, attr="empty_target")


def in_its_language(project: Project, files: Sequence[InputFile], recipe: Recipe) -> Recipe:
    """A new project is English only by default, so it takes the language of its first text."""
    if recipe.reading.language or not project.text_language.is_english or has_sentences(project):
        return recipe
    with suppress(InputError):  # The preview reports it.
        if not (language := read(files, recipe.reading).language()).is_english:
            return replace(recipe, reading=replace(recipe.reading, language=language.code))
    return recipe


def start(actor: Member, corpus: Corpus) -> Corpus:
    """Queue the import of an uploaded `corpus`, if its files can be read by its recipe."""
    actor.require(Role.ADMIN)
    _require_waiting(corpus)
    recipe = Recipe.of(corpus)
    with previews.opened(corpus) as files:
        found = preview_corpus(files, recipe.reading)
    _require_importable(found, recipe)
    _require_language(found, corpus.options.get("language"))
    with _locked(actor, corpus) as corpus:
        _require_waiting(corpus)
        if _has_lost_its_name(corpus):
            corpus.name = _unused_name(actor, corpus.file_names[0])
        return _enqueue(actor, corpus)


def cancel(actor: Member, corpus: Corpus) -> Corpus:
    """Stop the import. No sentence stays; the files do, for another try."""
    with _locked(actor, corpus) as corpus:
        if not (corpus.job and jobs.cancel(corpus.job)):
            raise ConflictError("not_running", "This import is not running.")
        corpus.job.refresh_from_db()
        note(actor, "import.cancelled", corpus=corpus.name)
    clear_withdrawn(corpus)
    return corpus


def discard(actor: Member, corpus: Corpus) -> None:
    """Forget an upload that has brought no case into the project."""
    with _locked(actor, corpus) as corpus:
        if corpus.job:
            jobs.cancel(corpus.job)
            corpus.refresh_from_db()  # The job may have finished this instant.
        if Case.objects.filter(original__corpus=corpus).exists():
            raise ConflictError(
                "imported", "The import has just finished. Reload the page to see the result."
            )
    clear_withdrawn(corpus)
    with _locked(actor, corpus) as current:
        if current.job_id != corpus.job_id or current.originals.exists():
            raise ConflictError("already_started", "This import has just been started again.")
        _delete(current)


def clear_withdrawn(corpus: Corpus) -> None:
    """Delete what a stopped or undone import has staged, unless it is started again meanwhile."""
    turns = Turns()

    @contextmanager
    def step() -> Iterator[None]:
        with turns.take():
            job = Job.objects.select_for_update(no_key=True).filter(pk=corpus.job_id or 0).first()
            same = Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk, job=job)
            if (job and job.is_pending) or not same.first():
                raise SupersededError
            yield

    with suppress(SupersededError):
        staging.clear(corpus, step)


def clear_leftovers(project: Project) -> None:
    """Finish the clearing that a crash cut short."""
    for corpus in project.corpora.filter(is_preview=False).exclude(job__state__in=Job.PENDING):
        clear_withdrawn(corpus)


def checked_uploads(actor: Member, files: Sequence[InputFile]) -> list[InputFile]:
    """An admin's files, under printable names, if they are within the limits of rate and size."""
    actor.require(Role.ADMIN)
    throttling.UPLOADS.hit(actor.user_id)
    named = [replace(file, name="".join(filter(str.isprintable, file.name))) for file in files]
    for file in named:
        with file.open() as stream:
            check_size(file, stream.seek(0, os.SEEK_END))
    return named


def drop_files(corpus: Corpus) -> None:
    surveys.of(corpus).delete()
    Upload.objects.filter(pk__in=list(corpus.uploads.values_list("pk", flat=True))).delete()


@contextmanager
def _locked(actor: Member, corpus: Corpus) -> Iterator[Corpus]:
    """The job's row is locked before the corpus's, as in the job's own transactions."""
    actor.require(Role.ADMIN)
    with transaction.atomic():
        Job.objects.select_for_update(no_key=True).filter(pk=corpus.job_id or 0).first()
        yield get_object_or_404(actor.project.corpora.select_for_update(no_key=True), pk=corpus.pk)


def _require_waiting(corpus: Corpus) -> None:
    if not corpus.can_start:
        raise ConflictError("already_started", "This import has already been started.")


def _require_importable(found: Preview, recipe: Recipe) -> None:
    if not found.can_import:
        faults = () if recipe.reading.skip_faulty else found.faults
        raise InputError(*faults, *filter(None, [found.refusal]))
    variants = (variant for sentence in found.sentences for variant in sentence.variants)
    origins = {variant.provenance.origin for variant in variants if variant.provenance}
    if recipe.benchmark.variants is Destination.ACCEPTED and Origin.SYNTHETIC in origins:
        raise RefusedError("bad_option", SYNTHETIC_NEEDS_PEOPLE, attr="variants")


def _require_language(found: Preview, chosen: str | None) -> None:
    """Refuse if the text is plainly in another language than the project's, and none is chosen."""
    if found.other_languages and not chosen:
        detail = (
            f"The text seems to be {names(found.other_languages)}, which is not the project's"
            " language. Choose its language, or import it into a project in that language."
        )
        raise RefusedError("bad_option", detail, attr="language")


def _create(actor: Member, stored: Sequence[Upload], name: str, recipe: Recipe) -> Corpus:
    corpus = Corpus.objects.create(
        project=actor.project,
        name=name or _unused_name(actor, stored[0].name),
        file_names=[item.name for item in stored],
        options=recipe.to_json(),
        is_preview=True,
    )
    corpus.uploads.set(stored)
    return corpus


def _unused_name(actor: Member, file_name: str) -> str:
    """A corpus's name is its subset, so two files of one name must not share it unasked."""
    stem = _stem(file_name)
    taken = set(_using_names(actor.project).values_list("name", flat=True))
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _stem(file_name: str) -> str:
    return PurePath(file_name.removesuffix(".gz")).stem[:190] or "corpus"


def _using_names(project: Project) -> QuerySet[Corpus]:
    """The corpora that have cases, or are being imported. A preview or a failure uses no name."""
    return project.corpora.filter(Q(case_count__gt=0) | Q(job__state__in=Job.PENDING))


def _has_lost_its_name(corpus: Corpus) -> bool:
    """Whether it is named after its file, and another import has taken that name since."""
    later = _using_names(corpus.project).filter(job__created_at__gt=corpus.created_at)
    is_default = corpus.name.startswith(_stem(corpus.file_names[0]))
    return is_default and later.filter(name=corpus.name).exists()


def _enqueue(actor: Member, corpus: Corpus) -> Corpus:
    """A recipe's language becomes the project's, which is refused once that has sentences."""
    if language := corpus.options.get("language"):
        change_settings(actor, {"language": language})
    surveys.of(corpus).filter(state__in=Job.PENDING).delete()
    corpus.is_preview, corpus.job = False, jobs.enqueue(IMPORT, actor.project_id)
    corpus.save()
    note(actor, "import.started", corpus=corpus.name, files=corpus.file_names)
    return corpus


def _delete(corpus: Corpus) -> None:
    drop_files(corpus)
    corpus.delete()
