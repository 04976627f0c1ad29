"""Whole essays beside their corrections: in cells, or under MultiGEC's `### essay_id` headers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from spanlock.errors import Problem
from spanlock.files import limits
from spanlock.files.problems import ProblemHandler, quoted
from spanlock.files.text import Lines, tidy
from spanlock.formats.corpus.boundaries import aligned, sentence_ends
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.references import side_by_side
from spanlock.formats.corpus.sentences import CorpusOptions, Layout, Sentence

_HEADER = re.compile(r"#{1,6} ?(?:essay|doc|document|text)[ _-]?id ?[=:] ?(.+)", re.IGNORECASE)


def looks_like_essays(lines: Lines) -> bool:
    """Whether one of the first lines is an essay's header."""
    return any(_HEADER.fullmatch(tidy(line)) for line in lines.start().split("\n")[:100])


def open_essays(texts: Sequence[Lines], options: CorpusOptions) -> Layout:
    """Open a file of essays and the files of their corrections, which are matched by id."""
    annotators = tuple(range(len(texts) - 1))
    return Layout(options, partial(_read, texts, options.annotator), annotators=annotators)


def _read(
    texts: Sequence[Lines], chosen: int | None, refuse: ProblemHandler, notes: Notes
) -> Iterator[Sentence]:
    file = texts[0].file
    sources, *references = map(_essays, texts)
    for text, essays in zip(texts[1:], references, strict=True):
        if unknown := next((id for id in essays if id not in sources), None):
            detail = (
                f"The essay {quoted(unknown)} is not in {file.name}. Check whether its header line"
                " is missing."
            )
            raise text.file.error("unknown_essay", detail, essays[unknown][0])
    for id, (line, source) in sources.items():
        ranked = references if chosen is None else (references[chosen], *references)
        found = [essays[id][1] for essays in ranked if id in essays]
        if not found:
            detail = f"The essay {quoted(id)} has no correction. Add it, or remove the essay."
            raise file.error("missing_essay", detail, line)
        target, *others = [*filter(str.strip, found)][: None if chosen is None else 1] or [""]
        essay = Sentence(source, target, other_targets=tuple(others), id=id, line=line + 1)
        yield from split(essay, file.name, refuse, has_lines=True)


def are_essays(sample: Iterable[Sentence], least: int) -> bool:
    """Whether most of `sample` have at `least` so many sentences on both sides."""
    votes = [
        all(len(sentence_ends(text)) + 1 >= least for text in (it.source, it.target) if text)
        for it in sample
    ]
    return 2 * sum(votes) > len(votes)


def split(
    essay: Sentence, file: str, refuse: ProblemHandler, *, has_lines: bool = False
) -> Iterator[Sentence]:
    """The sentences of `essay`, each with its part of every correction.

    If the essay `has_lines` of its own in `file`, a sentence gets the one on which it starts.
    """
    if excess := limits.essay_too_long(max(essay.source, *essay.targets, key=len)):
        refuse(Problem("essay_too_long", excess, file, essay.line))
    else:
        yield from side_by_side(*(list(_sentences(essay, it, has_lines)) for it in essay.targets))


def _sentences(essay: Sentence, target: str, has_lines: bool) -> Iterator[Sentence]:
    text, line = essay.source, essay.line
    if target:
        parts = [(text[ours], target[theirs]) for ours, theirs in aligned(text, target)]
    else:
        parts = [(text[a:b], "") for a, b in pairwise([0, *sentence_ends(text), len(text)])]
    for number, (part, corrected) in enumerate(parts, 1):
        above = part.count("\n", 0, len(part) - len(part.lstrip()))
        yield Sentence(
            tidy(part),
            tidy(corrected),
            id=essay.id and f"{essay.id}-{number}",
            subset=essay.subset,
            split=essay.split,
            extra={**essay.extra, "essay": essay.id or str(essay.line)},
            line=line + above if has_lines else essay.line,
        )
        line += part.count("\n")


def _essays(lines: Lines) -> dict[str, tuple[int, str]]:
    """The line of each essay's header, and its text, by id."""
    found: dict[str, tuple[int, list[str]]] = {}
    body: list[str] | None = None
    for number, line in enumerate(lines, 1):
        if header := _HEADER.fullmatch(line):
            if header[1] in found:
                detail = f"The same essay id is on line {found[header[1]][0]}. Change one of them."
                raise lines.file.error("repeated_essay", detail, number)
            found[header[1]] = number, (body := [])
        elif body is not None:
            body.append(line)
        elif line:
            detail = (
                "This text does not belong to any essay. Put a line “### essay_id = …” above it."
            )
            raise lines.file.error("missing_header", detail, number)
    return {id: (line, "\n".join(body).rstrip()) for id, (line, body) in found.items()}
