"""The job that turns a corpus into cases: all of them, or none.

Each batch is stored in a transaction of its own, as rows that nobody sees: see `staging`. One short
transaction at the end publishes them. A run that takes over from a dead worker starts afresh.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from itertools import chain

from django.db import connection
from django.db.models import Exists, OuterRef

from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.extraction.workers import batches
from spanlock.files.inputs import InputFile
from spanlock.files.problems import Tally
from spanlock.formats.corpus.sampling import select, with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.reading import read
from spanlock.tokens import hyphen_balance
from spanlock_server.audit.services import record
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.importing import previews, services, staging, variants
from spanlock_server.importing.recipes import Recipe
from spanlock_server.jobs.running import Run
from spanlock_server.projects.services import lock_project
from spanlock_server.workflow.models import Case

PAIRS_AT_ONCE = 500


def import_corpus(run: Run) -> None:
    corpus = Corpus.objects.select_related("project").filter(job=run.job).first()
    if corpus is None:  # An old job was retried after its corpus was discarded or started anew.
        return
    staging.clear(corpus, run.step)
    services.clear_leftovers(corpus.project)
    with previews.opened(corpus) as files:
        importer = _Import(run, corpus, files)
        try:
            importer.survey()
            importer.stage()
        except SpanlockError:
            staging.clear(corpus, run.step)
            raise
        importer.drop_doubles(run.step)
        importer.warn_of_known_sources()
        with run.finishing():
            importer.open_cases()
            services.drop_files(corpus)


class _Import:
    def __init__(self, run: Run, corpus: Corpus, files: Sequence[InputFile]) -> None:
        self.run, self.corpus, self.files = run, corpus, files
        self.recipe = Recipe.of(corpus)
        self.warnings = Tally()
        self.read = self.chosen = self.reached = 0
        self.outcomes: dict[int, Counter[str]] = {}  # Of the variants, by original.

    def survey(self) -> None:
        """Read everything once, so that a fault near the end is found before any long work."""
        balance = 0
        for sentence in read(self.files, self.recipe.reading, warn=self.warnings):
            self.read += 1
            balance += hyphen_balance(sentence.source.split()) if "-" in sentence.source else 0
            self.run.progress(0, self.read)
        self.corpus.splits_hyphens = balance >= 0

    def stage(self) -> None:
        found = staging.prepared(read(self.files, self.recipe.reading), self.recipe.benchmark)
        chosen = select(found, self.recipe.selection, self._locked)
        fresh = chain.from_iterable(map(self._fresh, _batches(chosen)))
        for batch in _batches(self._locked(fresh)):
            plans = variants.plan(batch, self.recipe.benchmark, self.corpus.project)
            with self.run.step():
                originals = staging.stage(self.corpus, batch)
                keyed = zip((original.pk for original in originals), plans, strict=True)
                planned = {pk: plan for pk, plan in keyed if plan}
                variants.stage(self.corpus.project, planned)
            self.outcomes |= {pk: plan.outcomes for pk, plan in planned.items()}
            self.reached = batch[-1].line
        if not self.chosen:
            detail = "No sentence passes the filters. Change or remove some filters."
            if self.recipe.selection.error_types:
                detail += " Error types must be ERRANT's codes, such as VERB or R:VERB:SVA."
            raise InputError(Problem("nothing_selected", detail, self.files[0].name))
        self.run.progress(self.read, self.read)

    def drop_doubles(self, step: staging.Step) -> None:
        """Another worker may have imported the same sentences meanwhile."""
        twins = staging.imported_before(self.corpus).filter(fingerprint=OuterRef("fingerprint"))
        doubled = list(self.corpus.originals.filter(Exists(twins)).values_list("pk", flat=True))
        for batch in batches(doubled, lambda _: 1, staging.CASES_AT_ONCE):
            with step():
                cases = Case.with_staged.filter(original__in=batch)
                staging.delete_cases(list(cases.values_list("pk", flat=True)))
                Original.objects.filter(pk__in=batch).delete()
            for pk in batch:
                self.outcomes.pop(pk, None)

    def warn_of_known_sources(self) -> None:
        earlier = staging.imported_before(self.corpus).values("source")
        if alike := self.corpus.originals.filter(source__in=earlier).count():
            detail = (
                f"For {alike:,} of the new cases, the project already had the same source with a"
                " different target or different variants. Both versions were kept."
            )
            self.warnings(Problem("known_source", detail, self.files[0].name))

    def open_cases(self) -> None:
        corpus = self.corpus
        project = lock_project(corpus.project_id)
        self.drop_doubles(nullcontext)  # Those of the last moment. No more can come now.
        variants.publish(project, staging.cases(corpus))
        _open_other_cases(corpus)
        corpus.case_count = corpus.originals.count()
        outcomes = Counter(chain.from_iterable(map(Counter.elements, self.outcomes.values())))
        corpus.report = {
            "read": self.read,
            "filtered": self.read - self.chosen,
            "known": self.chosen - corpus.case_count,
            "variants": outcomes,
            "warnings": [asdict(warning) for warning in self.warnings.kept],
            "warning_counts": self.warnings.counts,
        }
        corpus.save()
        record(
            "import.finished", project_id=project.pk, corpus=corpus.name, cases=corpus.case_count
        )

    def _locked(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in with_locks(sentences):
            self.run.progress(self.reached, self.read)
            yield sentence

    def _fresh(self, batch: list[Sentence]) -> list[Sentence]:
        self.chosen += len(batch)
        known = staging.known(self.corpus, batch)
        return [item for item in batch if not known or staging.fingerprint(item) not in known]


def _batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    return batches(sentences, lambda it: (1 + len(it.variants)) * len(it.targets), PAIRS_AT_ONCE)


def _open_other_cases(corpus: Corpus) -> None:
    """A new case for each original that has none. One statement, which the ORM cannot write."""
    cases, originals = Case._meta.db_table, Original._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {cases} (project_id, original_id)"
            f" SELECT %s, id FROM {originals} staged WHERE corpus_id = %s"
            f" AND NOT EXISTS (SELECT 1 FROM {cases} WHERE original_id = staged.id) ORDER BY id",
            [corpus.project_id, corpus.pk],
        )
