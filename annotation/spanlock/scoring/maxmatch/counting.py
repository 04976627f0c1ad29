"""MaxMatch's result for each sentence of an M2 file, against the annotator who suits it best."""

from collections.abc import Iterator, Sequence
from itertools import chain

from spanlock.edits import Tokens
from spanlock.formats.m2 import Block
from spanlock.languages import Language
from spanlock.locks import Lock
from spanlock.scoring.counts import Counts
from spanlock.scoring.maxmatch.lattice import Row, lattice
from spanlock.scoring.maxmatch.search import Gold, best_edits
from spanlock.scoring.results import CaseResult, SampleResult

# Predictions with this many tokens for each of their sources' are taken to be divided alike.
_ALIKE = 0.85, 1.15


def results(blocks: Sequence[Block], predictions: Sequence[str], beta: float) -> list[CaseResult]:
    """One for each of `blocks`. `predictions` are in the same tokens as the blocks' sources."""
    found, so_far = [], Counts()
    for number, (block, text) in enumerate(zip(blocks, predictions, strict=True), 1):
        source, prediction = tuple(block.source.split()), tuple(text.split())
        rows = lattice(source, prediction)
        options = [_sample(rows, source, prediction, gold) for gold in annotators(block)]
        merits = [_merit(so_far.plus(option.counts), beta) for option in options]
        best = options[merits.index(max(merits))]
        so_far = so_far.plus(best.counts)
        found.append(CaseResult(str(number), "", (best,)))
    return found


def annotators(block: Block) -> list[list[Gold]]:
    """The edits of each annotator who has a line in `block`, less those outside its sentence."""
    found: dict[int, list[Gold]] = {}
    for edit in block.annotations:
        edits = found.setdefault(edit.annotator, [])
        if not edit.is_noop and block.holds(edit):
            corrections = tuple(tuple(choice.split()) for choice in edit.choices)
            edits.append(Gold(edit.start, edit.end, corrections, edit.type.strip()))
    return [found[annotator] for annotator in sorted(found)] or [[]]


def _sample(
    rows: Sequence[Row], source: Tokens, prediction: Tokens, gold: Sequence[Gold]
) -> SampleResult:
    """The reference shows the alternative that the system chose, or else the first."""
    reference = [Lock(it.start, it.end, " ".join(it.corrections[0]), it.type) for it in gold]
    edits, matches = [], 0
    for start, first, end, last, match in best_edits(rows, source, prediction, gold):
        kind = "" if match is None else gold[match].type
        edits.append(Lock(start, end, " ".join(prediction[first:last]), kind))
        if match is not None:
            reference[match] = edits[-1]
            matches += 1
    counts = Counts(matches, len(edits) - matches, len(gold) - matches)
    return SampleResult(
        " ".join(source), " ".join(prediction), tuple(edits), tuple(reference), counts
    )


def _merit(counts: Counts, beta: float) -> tuple[float, int, float]:
    """The running F, unrounded; then more correct edits; then fewer proposed and gold ones."""
    size = counts.tp + counts.fp + beta**2 * (counts.tp + counts.fn)
    return (1 + beta**2) * counts.tp / size if size else 1.0, counts.tp, -size


def recall_by_type(scored: Sequence[CaseResult]) -> dict[str, Counts]:
    """The gold edits found and missed, by the file's own types. A false alarm has no type."""
    table: dict[str, Counts] = {}
    for sample in (result.original for result in scored):
        made = list(sample.edits)
        for edit in sample.reference:
            if is_found := edit in made:
                made.remove(edit)
            counts = Counts(tp=1) if is_found else Counts(fn=1)
            table[edit.type] = counts.plus(table.get(edit.type, Counts()))
    return dict(sorted(table.items()))


def divided_alike(
    blocks: Sequence[Block], predictions: Sequence[str], language: Language
) -> tuple[list[str], list[str]]:
    """For a language without spaces: `predictions` in the file's words, and a note if need be.

    A word is the longest that the sentence or one of its gold edits has, or else a character.
    """
    wanted = sum(len(block.source.split()) for block in blocks)
    given = sum(len(text.split()) for text in predictions)
    in_words = any(language.read(block.source) != block.source for block in blocks)
    if in_words and _ALIKE[0] * wanted <= given <= _ALIKE[1] * wanted:
        return list(predictions), []
    divided = []
    for block, text in zip(blocks, language.retokenize(predictions), strict=True):
        corrections = (edit.corrections for gold in annotators(block) for edit in gold)
        known = {*block.source.split(), *chain(*chain(*corrections))}
        is_unchanged = text.replace(" ", "") == block.source.replace(" ", "")
        divided.append(block.source if is_unchanged else " ".join(_words(text.split(), known)))
    note = (
        "For MaxMatch, the predictions were divided into the M2 file's words. Another word"
        " segmenter may give slightly different counts."
    )
    return divided, [note] * in_words


def _words(characters: Sequence[str], known: set[str]) -> Iterator[str]:
    longest, start = max(map(len, known), default=1), 0
    while start < len(characters):
        ends = range(min(start + longest, len(characters)), start, -1)
        end = next((it for it in ends if "".join(characters[start:it]) in known), start + 1)
        yield "".join(characters[start:end])
        start = end
