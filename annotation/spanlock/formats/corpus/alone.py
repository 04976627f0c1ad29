"""Sentences without corrections, one a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from spanlock.errors import Problem
from spanlock.files.inputs import unpacked_name
from spanlock.files.problems import ProblemHandler
from spanlock.files.text import Lines, tidy
from spanlock.formats.corpus.cells import fence_in
from spanlock.formats.corpus.columns import SENTENCE, has_target_column
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence

_LINES_TO_JUDGE = 50
# Before a mere space, a number may be the sentence's first word. `W011_T2` is not.
_WITH_ID = re.compile(r"(?a:[\w.:-]*\d[\w.:-]*\t|(?=\S*_)[\w.:-]*\d[\w.:-]* )[^\t]+")
# In a sentence, a space follows a comma, except within a number or a quotation.
_DELIMITER = re.compile(r"""\t|[,;|](?![\s\d]|$|["”’'] )|^\d+[,;|]""")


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
        return _has_heading(lines) or any(map(SENTENCE.match, start[:1]))
    return 2 * sum(bool(_DELIMITER.search(line)) for line in start) <= len(start)


def open_lines(lines: Lines, options: CorpusOptions) -> Layout:
    """Blank lines give empty sources, which callers skip or refuse."""
    has_ids = _have_ids(_start(lines))
    skipped = options.format is None and _has_heading(lines)

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        for number, line in islice(enumerate(lines, 1), skipped, None):
            id, _, source = line.partition(" ") if has_ids else ("", "", line)
            if id:
                notes.add("id_prefix", number)
            if options.format is None and (fence := fence_in(source)):
                refuse(Problem("bad_cell", f"The line contains {fence}", lines.file.name, number))
            else:
                yield Sentence(source, source, id=id, line=number)

    return Layout(replace(options, format=Format.LINES), read, has_targets=False)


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
    return len(names) > 1 and has_target_column(names) and not any(map(SENTENCE.match, names))
