"""Parallel text: a file of sources, and one or more files of references, line for line."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from spanlock.errors import InputError
from spanlock.files.problems import ProblemHandler
from spanlock.files.records import looks_like_json
from spanlock.files.text import Lines, tidy
from spanlock.formats.corpus.cells import corrections_in, what_is_wrong
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.references import kept_targets, several
from spanlock.formats.corpus.sentences import CorpusOptions, Layout, Sentence
from spanlock.formats.corpus.slips import first_misfit
from spanlock.formats.m2 import looks_like_m2
from spanlock.formats.para import looks_like_para


def open_parallel(texts: Sequence[Lines], options: CorpusOptions) -> Layout:
    """Open `texts` as parallel text, sources first. `options` may choose the reference."""
    texts[0].check_count(r"[^\S\n]*\S")
    for text in texts if options.format is None else ():
        if looks_like_m2(text) or looks_like_para(text) or looks_like_json(text):
            detail = (
                "This file is a whole corpus, but several files are read as parallel text: first"
                " the sources, then their corrections. Use this file alone."
            )
            raise text.file.error("not_parallel", detail)
    annotators = tuple(range(len(texts) - 1))
    return Layout(options, partial(_read, texts, options.annotator), annotators=annotators)


def _read(
    texts: Sequence[Lines], annotator: int | None, refuse: ProblemHandler, notes: Notes
) -> Iterator[Sentence]:
    file = texts[0].file
    count = _common_length(texts)
    rows = zip(*(islice(map(tidy, text.raw()), count) for text in texts), strict=True)
    for line, (source, *references) in enumerate(rows, 1):
        if not source and not any(references):
            notes.add("blank_line", line)
            continue
        try:
            for text, cell in zip(texts, (source, *references), strict=True):
                if wrong := what_is_wrong(cell, source):
                    raise text.file.error("bad_cell", f"The line contains {wrong}", line)
            if len(references) == 1:
                references = [*map(tidy, corrections_in(references[0], source))]
            target, *others = kept_targets(file, line, references, annotator)
        except InputError as error:
            refuse(error.problems[0])
        else:
            yield Sentence(
                source,
                target,
                line=line,
                references=several(references),
                other_targets=tuple(others),
            )


def _common_length(texts: Sequence[Lines]) -> int:
    source, *references = texts
    count, with_blanks = _lengths(source)
    for reference in references:
        found, found_with_blanks = _lengths(reference)
        # Blank lines at the end may be empty targets.
        if found != count and not (found < count and found_with_blanks in (count, with_blanks)):
            detail = (
                f"The file has {found:,} lines, but {source.file.name} has {count:,}."
                " Each source needs its correction on the same line."
            )
            raise reference.file.error("unequal_length", detail, first_misfit(source, reference))
    return count


def _lengths(text: Lines) -> tuple[int, int]:
    """Without the blank lines at the end, and with them."""
    last_filled = number = 0
    for number, line in enumerate(text.raw(), 1):
        last_filled = number if line.strip() else last_filled
    return last_filled, number
