"""What reading a corpus takes and gives, whatever its format."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from spanlock.cases import Case, Pair, Variant
from spanlock.edits import Span
from spanlock.errors import SpanlockError
from spanlock.files.options import OptionError, option
from spanlock.files.problems import ProblemHandler
from spanlock.files.tables import TableOptions
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.spacing import in_language, respaced
from spanlock.languages import ENGLISH, Language, get_language
from spanlock.locks import Lock


class Format(StrEnum):
    M2 = "m2"
    PARALLEL = "parallel"
    TABLE = "table"
    JSON = "json"
    PARQUET = "parquet"
    BENCHMARK = "benchmark"
    MUCGEC = "mucgec"
    LINES = "lines"


class EmptyTarget(StrEnum):
    """What it means when a sentence's only target is empty."""

    NO_CHANGE = "no-change"
    DELETION = "deletion"
    LEAVE_OUT = "leave-out"


FORMAT_NAMES = {
    Format.M2: "M2",
    Format.PARALLEL: "Parallel text",
    Format.TABLE: "Table",
    Format.JSON: "JSON",
    Format.PARQUET: "Parquet",
    Format.BENCHMARK: "Benchmark, with variants",
    Format.MUCGEC: "MuCGEC",
    Format.LINES: "One sentence per line",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CorpusOptions(TableOptions):
    """Corrections to the reader's guesses. None asks for a guess."""

    format: Format | None = option(
        None,
        "Format",
        choices=FORMAT_NAMES,
        description="Read the input as this format, instead of detecting it.",
    )
    language: str | None = option(
        None,
        "Language",
        "A language code, such as de (German), uk (Ukrainian) or zh (Chinese).",
        description="Read the text as this language. Give a BCP 47 code, such as de, uk or zh.",
        metavar="CODE",
    )
    source_column: str | None = option(
        None,
        "Source column",
        description="Read the uncorrected sentences from this column.",
        metavar="NAME",
    )
    target_columns: tuple[str, ...] | None = option(
        None,
        "Target column",
        "The column with the corrected sentences. If a sentence has several corrections, choose a"
        " column for each.",
        flag="--target-column",
        description="Read the corrected sentences from this column. If there are several"
        " references, give one column for each.",
        metavar="NAME",
    )
    id_column: str | None = option(
        None,
        "Id column",
        "Leave this empty if the file has no such column.",
        may_be_empty=True,
        description="Read the ids from this column. Give an empty name to use no column.",
        metavar="NAME",
    )
    subset_column: str | None = option(
        None,
        "Subset column",
        "Leave this empty if the file has no such column.",
        may_be_empty=True,
        description="Read each sentence's subset from this column. Give an empty name to use no"
        " column.",
        metavar="NAME",
    )
    annotator: int | None = option(
        None,
        "Annotator",
        "To keep only one correction of each sentence, enter its number: the annotator's id in an"
        " M2 file, or else its position, counted from 0.",
        description="Keep only one reference: that of the M2 annotator with this id or, in other"
        " formats, the one at this position, counted from 0. By default all are kept.",
        metavar="N",
    )
    tokenized: bool | None = option(
        None,
        "Text is already tokenised",
        "Tokenised text has spaces around punctuation, as in “I 'm late .” Spanlock tokenises"
        " ordinary text for you.",
        flag="--tokenized-input",
        off_flag="--raw-input",
        description="Say whether the input is already tokenised (“I 'm late .”), or is ordinary"
        " text that Spanlock must tokenise (“I'm late.”).",
    )
    empty_target: EmptyTarget | None = option(
        None,
        "Meaning of an empty target",
        "You must choose this if some corrected sentences in the file are empty.",
        choices={
            EmptyTarget.NO_CHANGE: "No change",
            EmptyTarget.DELETION: "Delete the sentence",
            EmptyTarget.LEAVE_OUT: "Leave the sentence out",
        },
        description="Choose what an empty correction means. This is required if the file has one.",
    )
    skip_faulty: bool = option(
        False,
        "Leave out sentences that cannot be read",
        description="Leave out the sentences that cannot be read, instead of refusing the file.",
    )

    def __post_init__(self) -> None:
        TableOptions.__post_init__(self)
        try:
            code = get_language(self.language).code if self.language else None
        except SpanlockError as error:
            raise OptionError("language", str(error)) from None
        object.__setattr__(self, "language", code)


@dataclass(frozen=True, slots=True)
class Sentence(Pair):
    """An original as a corpus gives it. `marks` are errors that it marks without correcting them.

    Only a benchmark has `variants`, and only Spanlock's own formats have `locks`.
    `references` are a file's several corrections as written, empty ones too, which reading checks
    and then drops. `is_unannotated` says that the corpus gave up on correcting it. `rewrites`
    are a table's variants as plain sentences, which reading turns into `variants`. Unless it
    `has_target`, the target is only the source again. `file` names a benchmark's own file.
    """

    marks: tuple[Span, ...] = ()
    id: str = ""
    subset: str = ""
    extra: Mapping[str, str] = field(default_factory=dict)
    line: int = 0
    variants: tuple[Variant, ...] = ()
    split: str = ""
    locks: tuple[Lock, ...] | None = None
    references: tuple[str, ...] = ()
    language: str = ENGLISH.code
    is_unannotated: bool = False
    rewrites: tuple[str, ...] = ()
    has_target: bool = True
    file: str = field(default="", compare=False)

    @classmethod
    def from_case(cls, case: Case, line: int = 0, file: str = "") -> "Sentence":
        return cls(
            case.original.source,
            case.original.target,
            marks=tuple(Span(x.start, x.end) for x in case.locks or () if not x.is_corrected),
            id=case.id,
            subset=case.subset,
            extra=case.extra,
            line=line,
            variants=case.variants,
            split=case.split,
            locks=case.locks,
            other_targets=case.original.other_targets,
            language=case.language,
            file=file,
        )

    @property
    def case(self) -> Case:
        original = Pair(self.source, self.target, other_targets=self.other_targets)
        return Case(
            original,
            self.variants,
            self.id,
            self.subset,
            self.split,
            self.locks,
            self.extra,
            self.language,
        )

    @property
    def is_error_free(self) -> bool:
        return {self.source} == set(self.targets) and not self.marks

    def in_language(self, language: Language) -> "Sentence":
        """As `spacing.in_language`. Marks count tokens too."""
        if not language.by_character:
            return replace(self, language=language.code)
        case = in_language(self.case, language)
        return replace(
            respaced(self, language.read),
            marks=self.marks if case.original.source == self.source else (),
            variants=case.variants,
            locks=case.locks,
            language=language.code,
        )


Read = Callable[[ProblemHandler, Notes], Iterator[Sentence]]


@dataclass(frozen=True, slots=True)
class Layout:
    """A corpus, opened. `options` has the guesses filled in, and `encodings` one name a text file.

    `read` takes a handler for problems, and notes to add to. Its sentences are not yet tokenised,
    unless the file `has_edits`: then a target is made from its source, and cannot be another's.
    """

    options: CorpusOptions
    read: Read
    encodings: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    annotators: tuple[int, ...] = ()
    has_edits: bool = False
    has_targets: bool = True
