"""Essays with edits at character offsets, as the JSON of W&I+LOCNESS and the FCE has them.

A record is `{"text": …, "edits": [[annotator, [[start, end, correction], …]], …]}`. A correction of
null marks an error without correcting it.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from spanlock.edits import Span
from spanlock.errors import InputError, Problem
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, first
from spanlock.files.records import Records
from spanlock.files.text import tidy
from spanlock.formats.corpus.boundaries import sentence_ends
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.references import side_by_side
from spanlock.formats.corpus.sentences import CorpusOptions, Layout, Sentence
from spanlock.formats.spacing import seem_tokenized
from spanlock.languages import ENGLISH, get_language

_ENDING = re.compile(r"s|es|d|ed|ing|ly|n['’]t")
_SHAPE = "“edits” must have the form [[annotator, [[start, end, correction], …]], …]."

_composed = partial(unicodedata.normalize, "NFC")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str | None


def is_edited_essay(value: object) -> bool:
    """Whether a record has a text and edits, and no corrected text of its own."""
    return (
        isinstance(value, dict)
        and isinstance(value.get("text"), str)
        and isinstance(value.get("edits"), list | dict)
        and not any(re.match("target|tgt|correct|ref|output", key, re.IGNORECASE) for key in value)
    )


def open_edited_essays(file: InputFile, records: Records, options: CorpusOptions) -> Layout:
    """Open the essays in `records`. `options` may choose the annotator."""

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        chosen = options.annotator
        for line, value in records():
            try:
                found = _edits_by_annotator(value)
                kept = sorted(found)[: limits.MAX_REFERENCES + 1] if chosen is None else [chosen]
                groups = [_checked(value, found.get(annotator, [])) for annotator in kept or [0]]
            except ValueError as error:
                refuse(Problem("bad_essay", str(error), file.name, line))
            else:
                yield from side_by_side(*(list(_essay(value, it, split, line)) for it in groups))

    ids: set[int] = set()
    with suppress(InputError):  # Reading will run into it again, and report it.
        for _, value in records():
            with suppress(ValueError):
                ids |= _edits_by_annotator(value).keys()
    if options.tokenized is None:
        texts = [tidy(it["text"]) for _, it in first(records(), 200) if is_edited_essay(it)]
        options = replace(options, tokenized=seem_tokenized(texts))
    language = get_language(options.language or ENGLISH.code)
    split = str.split if options.tokenized and not language.by_character else language.tokenize
    return Layout(options, read, annotators=tuple(sorted(ids)) or (0,), has_edits=True)


def _essay(
    value: Any, edits: list[_Edit], split: Callable[[str], Sequence[str]], line: int
) -> Iterator[Sentence]:
    """The sentences of the record `value`, as one annotator's `edits` correct them."""
    extra = {
        name: tidy(str(item))
        for name, item in value.items()
        if name not in ("text", "edits") and isinstance(item, str | int | float)
    }
    id, part, subset = (extra.pop(name, "") for name in ("id", "split", "subset"))
    for number, (source, own) in enumerate(_sentences(value["text"], edits), 1):
        tokens = split(_composed(source))
        yield Sentence(
            " ".join(tokens),
            " ".join(split(_composed(_applied(source, own)))),
            marks=_token_spans(source, tokens, [edit for edit in own if edit.text is None]),
            id=id and f"{id}-{number}",
            subset=subset,
            split=part,
            extra=extra | ({"essay": id} if id else {}),
            line=line,
        )


def _is_off(text: str, edit: _Edit) -> bool:
    """Whether the span has a space at an edge and stops inside a word, as shifted offsets make."""
    span = text[edit.start : edit.end]
    edges = (text[max(at - 1, 0) : at + 1] for at in (edit.start, edit.end))
    return span != span.strip() and any(len(edge) == 2 and edge.isalpha() for edge in edges)


def _edits_by_annotator(value: Any) -> dict[int, list[Any]]:
    if not is_edited_essay(value):
        raise ValueError("Each record needs a “text” and its “edits”, as the first one has.")
    match value["edits"]:
        case {"start": list(starts), "end": list(ends), "text": list(texts)}:  # As on the Hub.
            if len(starts) == len(ends) == len(texts):
                return {0: list(zip(starts, ends, texts, strict=True))}
        case list(groups):
            found: dict[int, list[Any]] = {}
            for group in groups:
                match group:
                    case [int(annotator), list(edits)]:
                        found.setdefault(annotator, []).extend(edits)
                    case [int(), int(), *_]:
                        found.setdefault(0, []).append(group)
                    case _:
                        raise ValueError(_SHAPE)
            return found
    raise ValueError(_SHAPE)


def _checked(value: Any, items: list[Any]) -> list[_Edit]:
    text, edits = value["text"], []
    if not text.strip():
        raise ValueError("The text is empty. Add it, or remove the record.")
    if detail := limits.essay_too_long(text):
        raise ValueError(detail)
    for item in items:
        match item:
            case [int(start), int(end), str() | None as correction, *_]:
                if not 0 <= start <= end <= len(text):
                    raise ValueError(
                        f"The edit {start} {end} is outside the text, which has {len(text)}"
                        " characters."
                    )
                edits.append(
                    _Edit(start, end, correction and _spaced(text, start, end, correction))
                )
            case _:
                raise ValueError(_SHAPE)
    if 2 * sum(_is_off(text, edit) for edit in edits) > sum(e.start < e.end for e in edits):
        raise ValueError("Most edits start or end inside a word. Check their character offsets.")
    edits.sort(key=lambda edit: edit[:2])
    for before, edit in pairwise(edit for edit in edits if edit.text is not None):
        if edit.start < before.end:
            raise ValueError(f"The edits at {before.start} and {edit.start} overlap. Merge them.")
    return edits


def _spaced(text: str, start: int, end: int, correction: str) -> str:
    """Annotators often insert a word at the edge of another without typing the space."""
    before, after = text[start - 1 : start], text[end : end + 1]
    is_latin = all(ord(character) < 0x2000 for character in before + after if character.isalnum())
    if start < end or not is_latin or (before.isalnum() and after.isalnum()):
        return correction
    if after.isalnum() and correction[-1].isalnum():
        return f"{correction} "
    if before.strip() and correction[0].isalnum() and not _ENDING.fullmatch(correction):
        return f" {correction}"
    return correction


def _applied(text: str, edits: Sequence[_Edit]) -> str:
    pieces, done = [], 0
    for start, end, correction in edits:
        if correction is not None:
            pieces += [text[done:start], correction]
            done = end
    return "".join([*pieces, text[done:]])


def _sentences(text: str, edits: list[_Edit]) -> Iterator[tuple[str, list[_Edit]]]:
    """Each sentence with its edits. Two stay together if an edit spans or joins them."""
    target = _applied(text, edits)
    # Offsets in the target are compared without white space.
    filled = _filled_before(target)
    target_ends = {filled[end] for end in (0, *sentence_ends(target), len(target))}
    start = done = taken = growth = reach = 0
    for end in [*sentence_ends(text), len(text)]:
        while taken < len(edits) and ((edit := edits[taken]).start < end or edit.end <= end):
            taken, reach = taken + 1, max(reach, edit.end)
            growth += 0 if edit.text is None else len(edit.text) - (edit.end - edit.start)
        if end == len(text) or (reach <= end and filled[end + growth] in target_ends):
            own = [_Edit(e.start - start, e.end - start, e.text) for e in edits[done:taken]]
            yield text[start:end], own
            start, done = end, taken


def _filled_before(text: str) -> list[int]:
    """For each offset, how many characters before it are neither white space nor accents."""
    return [0, *accumulate(not (it.isspace() or unicodedata.combining(it)) for it in text)]


def _token_spans(text: str, tokens: Sequence[str], edits: Sequence[_Edit]) -> tuple[Span, ...]:
    """The tokens that each of the `edits` touches."""
    if not edits:
        return ()
    filled = _filled_before(text)
    edges = [0, *accumulate(_filled_before(token)[-1] for token in tokens)]
    return tuple(
        Span(bisect_right(edges, filled[edit.start]) - 1, bisect_left(edges, filled[edit.end]))
        for edit in edits
    )
