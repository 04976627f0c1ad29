"""Sentences without corrections: plain lines, or a table with no column of targets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from spanlock.files.inputs import unpacked_name
from spanlock.files.problems import ProblemHandler
from spanlock.files.tables import NO_HEADER
from spanlock.files.text import Lines, tidy
from spanlock.formats.corpus.columns import has_target_column
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence

_LINES_TO_JUDGE = 50
# Before a mere space, a number may be the sentence's first word. `W011_T2` is not.
_WITH_ID = re.compile(r"(?a:[\w.:-]*\d[\w.:-]*\t|(?=\S*_)[\w.:-]*\d[\w.:-]* )[^\t]+")
# In a sentence, a space follows a comma, except within a number.
_DELIMITER = re.compile(r"\t|[,;|](?![\s\d]|$)|^\d+[,;|]")
_SENTENCE = re.compile(r".*(?:[.!?]$|[\u3040-\u9fff]{5})|(?:\S+ ){3}")


def looks_like_lines(lines: Lines) -> bool:
    """Whether the text is one sentence a line, perhaps after an id, and not a table."""
    start = _start(lines)
    if _have_ids(start):
        return True
    if any(map(_is_header, start)):
        return False
    if _is_named_like_a_table(lines):
        if any(line[0] == '"' or _DELIMITER.search(line) for line in start):
            return False
        return _has_heading(lines) or any(map(_SENTENCE.match, start[:1]))
    return 2 * sum(bool(_DELIMITER.search(line)) for line in start) <= len(start)


def open_lines(lines: Lines, options: CorpusOptions) -> Layout:
    """Blank lines give empty sources, which callers skip or refuse."""
    has_ids = _have_ids(_start(lines))
    skipped = options.format is None and _has_heading(lines)

    def read(refuse: ProblemHandler, warn: ProblemHandler) -> Iterator[Sentence]:
        for number, line in islice(enumerate(lines, 1), skipped, None):
            id, _, source = line.partition(" ") if has_ids else ("", "", line)
            yield Sentence(source, source, id=id, line=number)

    options = replace(options, format=Format.LINES)
    return Layout(options, read, (lines.encoding,), has_targets=False)


def unless_paired(open_with: Callable[[CorpusOptions], Layout], options: CorpusOptions) -> Layout:
    """The table that `open_with` opens; or, if no column may hold targets, its sources alone."""
    layout = open_with(options)
    found, columns = layout.options, layout.columns
    if layout.has_edits or found.target_columns or has_target_column(columns):
        return layout
    source = found.source_column
    if not source and len(columns) == 1:
        source = columns[0]
        if options.header_line is None and found.header_line and _SENTENCE.match(source):
            source, options = "column 1", replace(options, header_line=NO_HEADER)
    if not source or options.source_column not in (None, *columns):
        return layout
    sources = open_with(replace(options, source_column=source, target_columns=(source,)))
    return replace(
        sources, options=replace(sources.options, target_columns=None), has_targets=False
    )


def _start(lines: Lines) -> list[str]:
    return list(filter(None, map(str.strip, lines.start().split("\n")[:_LINES_TO_JUDGE])))


def _is_named_like_a_table(lines: Lines) -> bool:
    return unpacked_name(lines.file.name).endswith((".csv", ".tsv"))


def _has_heading(lines: Lines) -> bool:
    """Whether a column's name stands above sentences whose commas nobody put in quotation marks."""
    name, _, rest = lines.start().partition("\n")
    return _is_named_like_a_table(lines) and name.strip().isidentifier() and ", " in rest


def _have_ids(start: list[str]) -> bool:
    return bool(start) and all(map(_WITH_ID.fullmatch, start))


def _is_header(line: str) -> bool:
    names = [tidy(name) for name in re.split("[\t,;|]", line)]
    return len(names) > 1 and has_target_column(names) and not any(map(_SENTENCE.match, names))
