"""Which of a sentence's corrections a reader keeps: all, unless an annotator is chosen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from spanlock.cases import Case, Pair
from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.sentences import Sentence
from spanlock.locks import joined, of_reference


def several(references: Sequence[str]) -> tuple[str, ...]:
    """What `Sentence.references` holds: nothing, where the target is the only one."""
    return tuple(references) if len(references) > 1 else ()


def check_annotator(file: InputFile, chosen: int | None, annotators: Sequence[int]) -> None:
    """Refuse `file` if `chosen` is not among its `annotators`: ids, or references from 0."""
    if chosen is not None and chosen not in annotators:
        detail = (
            f"There is no annotator {chosen}. The file has {', '.join(map(str, annotators[:20]))}."
        )
        raise file.error("unknown_annotator", detail)


def kept_targets(
    file: InputFile, line: int, references: Sequence[str], chosen: int | None
) -> tuple[str, ...]:
    """Among several, an empty reference is absent. If it is chosen, the first other stands in."""
    if len(references) == 1:
        return (references[0],)
    if present := tuple(filter(None, references)):
        return (
            present if chosen is None else ("".join(references[chosen : chosen + 1]) or present[0],)
        )
    detail = (
        "Every reference is empty. Fill in at least one. If the sentence should be deleted, give a"
        " single empty reference."
    )
    raise file.error("missing_target", detail, line)


def as_sentences(
    file: InputFile, cases: Iterable[tuple[int, Case]], chosen: int | None
) -> Iterator[Sentence]:
    """A benchmark's `cases`, each given with its line."""
    most = 1
    for line, case in cases:
        most = max(most, len(case.original.targets))
        kept = case if chosen is None else with_one_reference(case, chosen)
        yield Sentence.from_case(kept, line, file.name)
    if most > 1:
        check_annotator(file, chosen, range(most))


def with_one_reference(case: Case, chosen: int) -> Case:
    """`case` with reference `chosen` alone, or with its first if it has too few."""
    if not case.original.other_targets:
        return case
    at = chosen if 0 <= chosen < len(case.original.targets) else 0
    return replace(
        case,
        original=Pair(case.original.source, case.original.targets[at]),
        variants=tuple(replace(v, target=v.targets[at], other_targets=()) for v in case.variants),
        locks=case.locks and joined([of_reference(case.locks, at)]),
    )


def side_by_side(first: Sequence[Sentence], *others: Sequence[Sentence]) -> Iterator[Sentence]:
    """One essay's sentences, from each annotator's: the `first`, with the `others`' targets.

    Annotators may join sentences. One who joins a sentence to a neighbour that the first keeps
    apart has no reference for it.
    """
    cuts = [{end: index for index, end in enumerate(_ends(essay))} for essay in others]
    ends = _ends(first)
    for sentence, start, end in zip(first, ends, ends[1:], strict=False):
        targets = [
            " ".join(filter(None, (part.target for part in essay[at[start] : at[end]])))
            for essay, at in zip(others, cuts, strict=True)
            if start in at and end in at
        ]
        yield replace(sentence, other_targets=tuple(targets))


def _ends(essay: Sequence[Sentence]) -> list[int]:
    """Where the sentences start and end, in characters other than spaces."""
    return [0, *accumulate(len("".join(sentence.source.split())) for sentence in essay)]
