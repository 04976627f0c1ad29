"""What an import would do with some files, for a person to check and correct beforehand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile
from spanlock.files.problems import Tally
from spanlock.formats.corpus.forecast import Editable
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import GUESS, read
from spanlock.languages import Language

_MOST_FAULTS = 20_000


@dataclass(frozen=True, slots=True)
class Preview:
    """`options` has the guesses filled in; with it, `read` reads just what is shown.

    `refusal` stops the import whatever is skipped: a PDF, say, or columns yet to be chosen.
    `faults` are sentences that `skip_faulty` would leave out. Of faults and warnings the first few
    of each code are kept, and `counts` has how many there are. Unless `is_complete`, only the
    start of the file was read. `references` is the most that a sentence has. `editable` takes
    ERRANT, so it is left for the caller to fill in. `other_languages` has the one that the text
    is plainly in, or close ones, if the options name another.
    """

    options: CorpusOptions
    encodings: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    annotators: tuple[int, ...] = ()
    has_edits: bool = False
    sentences: tuple[Sentence, ...] = ()
    sentence_count: int = 0
    is_complete: bool = False
    refusal: Problem | None = None
    faults: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    references: int = 1
    editable: Editable | None = None
    other_languages: tuple[Language, ...] = ()

    @property
    def can_import(self) -> bool:
        return not self.refusal and (self.options.skip_faulty or not self.faults)

    @property
    def has_unexplained_empty_targets(self) -> bool:
        return "empty_target" in self.counts

    @property
    def fault_count(self) -> int:
        return sum(self.counts[code] for code in {fault.code for fault in self.faults})

    @property
    def warnings_by_kind(self) -> list[tuple[list[Problem], int]]:
        """The first few warnings of each code, and how many more there are."""
        kinds: dict[str, list[Problem]] = {}
        for warning in self.warnings:
            if warning.code != "other_language":  # The page asks about that.
                kinds.setdefault(warning.code, []).append(warning)
        return [(kept[:3], self.counts[code] - len(kept[:3])) for code, kept in kinds.items()]


class _EnoughError(Exception):
    """Stops the reading of a file that has fault after fault."""


def preview_corpus(
    files: Sequence[InputFile],
    options: CorpusOptions = GUESS,
    *,
    show: int = 10,
    check: int | None = 20_000,
    each: Callable[[Sentence], None] | None = None,
) -> Preview:
    """What `read` would make of `files` with `options`. Bad input never raises.

    The first `check` sentences are checked, or all if it is None, and the first `show` are kept.
    `each` gets every sentence that is checked.
    """
    faults, warnings = Tally(), Tally()
    try:
        reading = read(files, options, warn=warnings)
    except InputError as error:
        return Preview(options, refusal=error.problems[0])
    layout, expected = reading.layout, reading.stated_language
    preview = Preview(
        layout.options,
        layout.encodings,
        layout.columns,
        layout.sheets,
        layout.annotators,
        layout.has_edits,
        other_languages=tuple(reading.other_languages(expected) if expected else ()),
    )
    shown: list[Sentence] = []
    count, references = 0, 1

    def refuse(problem: Problem) -> None:
        faults(problem)
        if faults.counts.total() >= (check or _MOST_FAULTS):
            raise _EnoughError

    try:
        for count, sentence in enumerate(  # noqa: B007
            islice(reading.checked(refuse), check), 1
        ):
            references = max(references, len(sentence.targets))
            if len(shown) < show:
                shown.append(sentence)
            if each:
                each(sentence)
        preview = replace(preview, is_complete=count != check)
    except InputError as error:
        preview = replace(preview, refusal=error.problems[0])
    except _EnoughError:
        pass
    return replace(
        preview,
        sentences=tuple(shown),
        sentence_count=count,
        references=references,
        faults=tuple(faults.kept),
        warnings=tuple(warnings.kept),
        counts=dict(faults.counts + warnings.counts),
    )
