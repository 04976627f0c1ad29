"""From the sentences of any reader to the bytes of any writer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from importlib.metadata import version

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files import spreadsheets, xlsx
from spanlock.files.problems import ProblemHandler, quoted
from spanlock.files.shelf import Shelf
from spanlock.formats import jsonl, m2, para
from spanlock.formats.corpus import rows
from spanlock.formats.corpus.sampling import Locker
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo
from spanlock.formats.release.splits import Splits, assign_splits, check_neighbours
from spanlock.formats.spacing import shown
from spanlock.languages import ENGLISH, get_language
from spanlock.perturbations import recover


class Output(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    M2 = "m2"
    PARA = "para"
    SOURCES = "sources"
    TARGETS = "targets"
    INPUTS = "inputs-jsonl"
    RELEASE = "release"


# The first ending that fits decides.
EXTENSIONS = {
    "input.jsonl": Output.INPUTS,
    "input.txt": Output.SOURCES,
    ".jsonl": Output.JSONL,
    ".json": Output.JSON,
    ".csv": Output.CSV,
    ".tsv": Output.TSV,
    ".xlsx": Output.XLSX,
    ".m2": Output.M2,
    ".txt": Output.PARA,
    ".src": Output.SOURCES,
    ".tgt": Output.TARGETS,
    ".zip": Output.RELEASE,
}
_WITHOUT_SPLITS = (Output.M2, Output.PARA, Output.SOURCES, Output.TARGETS, Output.INPUTS)


def convert(
    sentences: Iterable[Sentence],
    form: Output,
    info: ReleaseInfo,
    splits: Splits | None,
    lock: Locker,
    warn: ProblemHandler,
) -> Iterator[bytes]:
    """All input is read before anything is written: a table's columns depend on every row."""
    with Shelf[Sentence]() as shelf:
        corpus = _Corpus(shelf, sentences, splits)
        check_references(corpus, form)
        if splits and form in _WITHOUT_SPLITS:
            detail = f"The format {form} cannot store splits. Write JSONL, a table or a release."
            raise InputError(Problem("splits_lost", detail))
        if splits and corpus.is_benchmark:
            check_neighbours(sentence.case for sentence in corpus)
        if form is Output.RELEASE:
            if not corpus.is_benchmark:
                detail = (
                    "A release needs variants, but this corpus has only sentences and their"
                    " corrections."
                )
                raise InputError(Problem("no_variants", detail))
            tools = {"spanlock": version("spanlock"), **corpus.language.versions()}
            cases = map(with_perturbations, lock(corpus))
            yield from write_release(cases, replace(info, tools=tools))
        elif form is Output.M2:
            lost = [name for name in corpus.details if name != rows.MARKS]
            _warn_of_loss(form, ["which sentences are variants"] * corpus.is_benchmark + lost, warn)
            for sample in lock(_samples(corpus)):
                if any(found.correction == m2.NONE for found in sample.locks or ()):
                    detail = (
                        f"{quoted(sample.target)} has the word {m2.NONE}, which M2 reads as a"
                        " deletion. Correct the target, or write JSONL."
                    )
                    raise InputError(Problem("none_in_target", detail))
                yield m2.format_sample(sample, sample.locks or ()).encode()
        else:
            if form is Output.PARA:
                _warn_of_loss(form, corpus.details, warn)
            yield from _written(corpus, form)


def check_references(sentences: Iterable[Sentence], form: Output) -> None:
    """Refuse a `form` that holds one reference, if that would lose another that differs."""
    if form in (Output.PARA, Output.TARGETS) and any(len({*it.targets}) > 1 for it in sentences):
        detail = (
            f"There are several references, but the format {form} can store only one. Choose one"
            " with --annotator, or write JSONL, a table, M2 or a release, which keep them all."
        )
        raise InputError(Problem("several_references", detail))


def _written(corpus: "_Corpus", form: Output) -> Iterator[bytes]:
    cases = (sentence.case for sentence in corpus)
    if corpus.is_benchmark:
        table = rows.case_rows(cases, corpus.has_references, corpus.has_names)
        records = jsonl.write_jsonl(cases)
    else:
        table = rows.pair_rows(corpus, corpus.columns)
        records = (jsonl.json_line(rows.pair_fields(sentence)) for sentence in corpus)
    writers: dict[Output, Callable[[], Iterator[bytes]]] = {
        Output.JSONL: lambda: records,
        Output.JSON: lambda: _json_list(records),
        Output.CSV: lambda: spreadsheets.write_csv(table),
        Output.TSV: lambda: spreadsheets.write_csv(table, "\t"),
        Output.XLSX: lambda: xlsx.write_xlsx(table),
        Output.PARA: lambda: para.write_para(cases),
        Output.SOURCES: lambda: para.write_inputs(cases),
        Output.TARGETS: lambda: (f"{s.target}\n".encode() for c in cases for s in shown(c).samples),
        Output.INPUTS: lambda: jsonl.write_inputs_jsonl(cases),
    }
    return writers[form]()


def with_perturbations(sentence: Sentence) -> Case:
    """A sentence that has its locks, as a case with each perturbation that can be worked out."""
    case, locks = sentence.case, sentence.locks or ()
    variants = tuple(
        replace(variant, perturbation=recover(case.original, locks, variant))
        if variant.perturbation is None
        else variant
        for variant in case.variants
    )
    return replace(case, variants=variants)


def _json_list(records: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for index, record in enumerate(records):
        yield (b",\n" if index else b"\n") + record.rstrip()
    yield b"\n]\n"


def _samples(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each original and then its variants, so that the M2 follows `input.txt`."""
    for sentence in sentences:
        yield sentence
        _, *known = m2.known_locks(sentence.case)
        for variant, locks in zip(sentence.variants, known, strict=True):
            others = variant.other_targets
            yield Sentence(
                variant.source,
                variant.target,
                locks=locks,
                other_targets=others,
                language=sentence.language,
            )


def _warn_of_loss(form: Output, details: list[str], warn: ProblemHandler) -> None:
    if details:
        detail = (
            f"The format {form} cannot store: {', '.join(details[:10])}. Use JSONL to keep them."
        )
        warn(Problem("details_lost", detail))


class _Corpus:
    """Sentences kept in a temporary file, and what they turned out to have."""

    def __init__(
        self, shelf: Shelf[Sentence], sentences: Iterable[Sentence], splits: Splits | None
    ) -> None:
        self._shelf = shelf
        self._splits: list[str] = []
        self.is_benchmark = self.has_names = has_provenance = False
        self.language = ENGLISH
        names = dict.fromkeys([rows.SPLIT] if splits else [])
        for sentence in sentences:
            shelf.put(sentence)
            self.language = get_language(sentence.language)
            self.is_benchmark |= bool(sentence.variants)
            self.has_names |= bool(sentence.variants) and sentence.case.has_names
            has_provenance |= any(variant.provenance for variant in sentence.variants)
            names |= rows.pair_fields(sentence)
        if "target" not in names:
            raise InputError(Problem("nothing_selected", "No sentence passes the filters."))
        usual = [name for name in rows.PAIR_COLUMNS if name in names]
        self.columns = usual + [name for name in names if name not in usual]
        self.has_references = jsonl.OTHER_TARGETS in names
        texts = ("source", "target", jsonl.OTHER_TARGETS)
        self.details = [name for name in self.columns if name not in texts]
        if has_provenance:
            self.details.insert(0, "who or what made each variant")
        if splits:
            self._splits = assign_splits((sentence.case for sentence in self), splits)

    def __iter__(self) -> Iterator[Sentence]:
        for index, sentence in enumerate(self._shelf):
            yield replace(sentence, split=self._splits[index]) if self._splits else sentence
