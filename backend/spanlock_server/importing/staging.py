"""Rows on their way in or out, batch by batch: staged cases, and originals without a case."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from hashlib import blake2b

from django.db import connection
from django.db.models import QuerySet

from spanlock.extraction.workers import batches
from spanlock.formats.corpus.sentences import Sentence
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.importing.recipes import BenchmarkOptions, Destination
from spanlock_server.workflow.models import Case, Round, Variant
from spanlock_server.workflow.models.cases import STAGED

CASES_AT_ONCE = 200
ORIGINALS_AT_ONCE = 2000

Step = Callable[[], AbstractContextManager[object]]

_SPLITS = {
    "training": "train",
    **dict.fromkeys(("development", "val", "valid", "validation"), "dev"),
    "testing": "test",
}


def prepared(sentences: Iterable[Sentence], options: BenchmarkOptions) -> Iterator[Sentence]:
    """The sentences as a project takes them: a file's own locks give way to ERRANT's.

    From here on, `line` is a sentence's place among the file's sentences.
    """
    for number, sentence in enumerate(sentences, 1):
        variants = () if options.variants is Destination.IGNORED else sentence.variants
        yield replace(sentence, line=number, locks=None, variants=variants)


def fingerprint(sentence: Sentence) -> int:
    """Equal for equal text, whatever the file's format, encoding and line ends."""
    pairs = (sentence, *sentence.variants)
    text = "\n".join(text for pair in pairs for text in (pair.source, *pair.targets))
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def imported_before(corpus: Corpus) -> QuerySet[Original]:
    """The originals that the project has from its other corpora."""
    others = Corpus.objects.filter(project=corpus.project_id, case_count__gt=0).exclude(
        pk=corpus.pk
    )
    return Original.objects.filter(corpus__in=others)


def known(corpus: Corpus, sentences: Iterable[Sentence]) -> set[int]:
    """The fingerprints of those sentences that the project has already."""
    found = imported_before(corpus).filter(fingerprint__in=map(fingerprint, sentences))
    return set(found.values_list("fingerprint", flat=True))


def stage(corpus: Corpus, sentences: Iterable[Sentence]) -> list[Original]:
    """Store sentences that have their locks."""
    return Original.objects.bulk_create(_original(corpus, sentence) for sentence in sentences)


def cases(corpus: Corpus) -> QuerySet[Case]:
    staged = Case.with_staged.filter(project=corpus.project_id, stage=STAGED)
    return staged.filter(original__corpus=corpus)


def withdraw(published: QuerySet[Case]) -> int:
    """Hide cases that nobody has worked on, all at once, for `clear` to delete."""
    return published.update(stage=STAGED, places_left=0)


def clear(corpus: Corpus, step: Step) -> None:
    """Delete all that is staged. `step` opens the transaction of each batch."""
    for batch in _keys(cases(corpus), CASES_AT_ONCE):
        with step():
            delete_cases(batch)
    for batch in _keys(corpus.originals.filter(case=None), ORIGINALS_AT_ONCE):
        with step(), connection.cursor() as cursor:  # `delete()` would load every row first.
            marks = ", ".join(["%s"] * len(batch))
            cursor.execute(f"DELETE FROM {Original._meta.db_table} WHERE id IN ({marks})", batch)


def delete_cases(pks: list[int]) -> None:
    staged = Case.with_staged.filter(pk__in=pks)
    staged.exclude(round=None).update(round=None)
    Variant.objects.filter(case__in=pks).only("pk").delete()
    Round.objects.filter(case__in=pks).only("pk").delete()
    staged.only("pk").delete()


def _keys(rows: QuerySet[Case] | QuerySet[Original], size: int) -> Iterator[list[int]]:
    return batches(list(rows.values_list("pk", flat=True)), lambda _: 1, size)


def _original(corpus: Corpus, sentence: Sentence) -> Original:
    original = Original(
        corpus_id=corpus.pk,
        source=sentence.source,
        target=sentence.target,
        other_targets=list(sentence.other_targets),
        external_id=sentence.id,
        subset=sentence.subset,
        split=_split(sentence.split),
        extra=dict(sentence.extra),
        number=sentence.line,
        fingerprint=fingerprint(sentence),
    )
    original.locks = sentence.locks or ()
    return original


def _split(name: str) -> str:
    """The name that releases use for the split that a file calls `name`."""
    return _SPLITS.get(name.lower(), name.lower())
