"""The rules for a file that only sets each source beside a target, and may do so wrongly."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz.fuzz import ratio

from spanlock.errors import Problem
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import EmptyTarget, Format, Layout, Sentence
from spanlock.formats.corpus.slips import resemble, without_slips
from spanlock.formats.corpus.wrappers import on_both_sides, unwrap

_REFERENCES_TO_ALIGN = 20
_ENTITY = re.compile(r"&(?:quot|apos|amp|lt|gt|#39|#34|#x27|#91|#93|#124);")
_PLACEHOLDER = re.compile(r"[-–—=]*|(?:no (?:changes?|errors?)|unchanged|same|n/a)\W*", re.I)
_ENDS = (*".!?…。！？\"'”’»)",)


def paired(
    sentences: Iterable[Sentence],
    layout: Layout,
    files: Sequence[InputFile],
    refuse: ProblemHandler,
    notes: Notes,
) -> Iterator[Sentence]:
    """The `sentences` of `files` as bare text, but for those whose targets cannot be trusted.

    `refuse` gets the problems of those, and `notes` counts what was changed in the others.
    """
    last_file = files[min(1, len(files) - 1)]
    sentences = unwrap(sentences, notes)
    # MuCGEC has a sentence's corrections on its own line, where they cannot slip.
    aligned = 0 if layout.options.format is Format.MUCGEC else _REFERENCES_TO_ALIGN
    for reference in layout.annotators[:aligned]:
        name = files[min(reference + 1, len(files) - 1)].name
        sentences = without_slips(sentences, reference, name, refuse, notes)
    sentences = _related(sentences, last_file)
    sentences = _with_whole_end(sentences, files[0], last_file, refuse)
    for sentence in _with_targets(sentences, layout.options.empty_target, last_file, refuse, notes):
        if bool(_ENTITY.search(sentence.source)) != bool(_ENTITY.search(sentence.target)):
            notes.add("entity", sentence.line)
            sentence = on_both_sides(_unescaped, sentence)
        # Tokenisers split `café-bar` only if its accent is composed.
        if not layout.options.tokenized and not sentence.source.isascii():
            sentence = on_both_sides(partial(unicodedata.normalize, "NFC"), sentence)
        if sentence.target and _is_rewritten(sentence):
            notes.add("unlike_target", sentence.line)
        yield replace(sentence, references=()) if sentence.references else sentence


def _is_rewritten(sentence: Sentence) -> bool:
    source, target = sentence.source.lower(), sentence.target.lower()
    if "essay" not in sentence.extra:
        return ratio(source, target) < 60
    # Aligning makes the best of two essays that don't match, and so could hide that they don't.
    return ratio(source, target) < 75 or abs(source.count(" ") - target.count(" ")) > 5


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _with_targets(
    sentences: Iterable[Sentence],
    meaning: EmptyTarget | None,
    file: InputFile,
    refuse: ProblemHandler,
    notes: Notes,
) -> Iterator[Sentence]:
    """A lone empty target has the `meaning` that the user gave it. There is no safe default."""
    unexplained = Notes()
    for sentence in sentences:
        if not sentence.source or not lacks_target(sentence):
            yield sentence
        elif meaning is None:
            unexplained.add("empty_target", sentence.line)
        else:
            notes.add(f"empty_{meaning}", sentence.line)
            if meaning == EmptyTarget.NO_CHANGE:
                yield replace(sentence, target=sentence.source)
            elif meaning == EmptyTarget.DELETION:
                yield replace(sentence, target="")
    for problem in unexplained.problems(file.name):
        refuse(problem)


def lacks_target(sentence: Sentence) -> bool:
    """A word such as “unchanged” is a target only of a source that is about as short."""
    is_lone = not sentence.other_targets and bool(_PLACEHOLDER.fullmatch(sentence.target))
    return is_lone and (not sentence.target or sentence.source.count(" ") > 2)


def _related(sentences: Iterable[Sentence], file: InputFile) -> Iterator[Sentence]:
    """Refuse `file` if its targets are something else: translations, comments or labels."""
    judged = unlike = 0
    for sentence in sentences:
        source, target = sentence.source, sentence.target
        if target and len(source) > 15:
            judged += 1
            unlike += ratio(source.lower(), target.lower()) < 60 and not resemble(source, target)
        yield sentence
    if judged > 4 and unlike > 0.8 * judged:
        detail = (
            f"Of {judged:,} targets, {unlike:,} have little in common with their sources. Choose"
            " the column or the file that contains the corrections."
        )
        raise file.error("unlike_targets", detail)


def _with_whole_end(
    sentences: Iterable[Sentence], sources: InputFile, targets: InputFile, refuse: ProblemHandler
) -> Iterator[Sentence]:
    """Where sentences end in punctuation, a last one that stops midway shows a cut file."""
    last, count, open_ended = None, 0, 0
    for count, sentence in enumerate(sentences):  # noqa: B007
        if last:
            open_ended += not all(it.endswith(_ENDS) for it in (last.source, last.target) if it)
            yield last
        last = sentence
    if not last:
        return
    source, target = last.source, last.target
    is_source_cut = not source.endswith(_ENDS)
    cut, whole = (source, target) if is_source_cut else (target, source)
    # A learner may just have left the full stop out.
    lost = len(whole) - len(cut) > (10 if is_source_cut else 0)
    is_cut = lost and not cut.endswith(_ENDS) and cut and ratio(cut, whole[: len(cut)]) >= 80
    if is_cut and count > 4 and open_ended * 20 <= count:
        detail = (
            "The last source or its target seems to be incomplete. Complete it, or remove the line."
        )
        refuse(
            Problem("cut_short", detail, (sources if is_source_cut else targets).name, last.line)
        )
    else:
        yield last
