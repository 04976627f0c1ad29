"""A corpus's own mistakes, to be put back where their corrections stand. Any language will do.

Many corrections are matters of style or of meaning, and undoing one elsewhere gives a good
sentence. So only two kinds of mistake are used:

- A misspelling. Its wrong letters go into a word that has the right ones, if that makes no word.
- A word or mark that learners keep leaving out beside one neighbour, although the targets nearly
  always have it there. It is taken out beside that neighbour.

A small corpus has few mistakes. Where none fits, two letters of a word change places.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spanlock.edits import Edit, Span, Tokens
from spanlock.extraction.neutral import is_punctuation
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language
from spanlock.locks import Lock, touched
from spanlock.synthetic.faults import Slip
from spanlock.synthetic.misspellings import speller

# Learning from this many sentences takes about a second.
MAX_SENTENCES = 2_000
# An omission counts if it was corrected in this many sentences, and the targets have the word or
# mark beside its neighbour this many times, which is this share of the neighbour's places.
MIN_CORRECTIONS, MIN_USES, MIN_SHARE = 2, 8, 0.8
# How often each kind is drawn where it fits. Misspellings fit most sentences, and so get less.
OMISSION_WEIGHT, MISSPELLING_WEIGHT, SWAP_WEIGHT = 1.0, 0.1, 1e-6


@dataclass(frozen=True, slots=True, order=True)
class _Omission:
    """`missing` was left out after the tokens `before`, or else before the tokens `after`."""

    before: Tokens
    missing: str
    after: Tokens

    @property
    def phrase(self) -> Tokens:
        return (*self.before, self.missing, *self.after)


class Mistakes:
    """What can be learned from `sentences` in `language`. They must have their locks."""

    def __init__(self, sentences: Sequence[Sentence], language: Language) -> None:
        targets = sorted({target for sentence in sentences for target in sentence.targets})
        self._language = language
        self._speller = speller(targets, language)
        self._text = "".join(f" {target.lower()} \n" for target in targets)
        confusions = set()
        omissions: Counter[_Omission] = Counter()
        for sentence in {it.source: it for it in sentences}.values():
            tokens = tuple(sentence.source.split())
            for lock in sentence.locks or ():
                if confusion := self._speller.confusion(tokens, lock.edit):
                    confusions.add(confusion)
            omissions.update(set(_omissions(sentence, width=2 if language.by_character else 1)))
        self._confusions = sorted(confusions)
        repeated = (it for it, count in omissions.items() if count >= MIN_CORRECTIONS)
        self._omissions = sorted(filter(self._is_needed, repeated))

    def slips(self, tokens: Sequence[str], locks: Sequence[Lock]) -> list[Slip]:
        """Every way to put a mistake into the source with these `tokens`, clear of its `locks`."""
        tokens, reach = tuple(tokens), self._speller.reach
        kinds = [
            (self._left_out(tokens), reach + 1, OMISSION_WEIGHT),
            (self._speller.confused(tokens, self._confusions), reach, MISSPELLING_WEIGHT),
            (self._speller.swapped(tokens), reach, SWAP_WEIGHT),
        ]
        return [slip for kind in kinds for slip in self._clear_of(locks, tokens, *kind)]

    def _clear_of(
        self,
        locks: Sequence[Lock],
        tokens: Tokens,
        edits: Iterable[Edit],
        reach: int,
        weight: float,
    ) -> list[Slip]:
        """Those of `edits` with no lock within `reach`, which are errors in every target."""
        around = {edit: Span(max(edit.start - reach, 0), edit.end + reach) for edit in edits}
        clear = {edit: span for edit, span in around.items() if not touched(span, locks)}
        return [
            Slip(edit, (span,), self._detail(tokens, span, edit), weight / len(clear))
            for edit, span in clear.items()
        ]

    def _detail(self, tokens: Tokens, around: Span, edit: Edit) -> str:
        before, after = tokens[around.start : edit.start], tokens[edit.end : around.end]
        wrong = self._language.detokenize(" ".join([*before, *edit.tokens, *after]))
        right = self._language.detokenize(" ".join(tokens[around.start : around.end]))
        return f"“{wrong}” should be “{right}”."

    def _is_needed(self, omission: _Omission) -> bool:
        uses = self._count(omission.phrase)
        places = self._count(omission.before + omission.after)
        return uses >= MIN_USES and uses >= MIN_SHARE * places

    def _left_out(self, tokens: Tokens) -> Iterator[Edit]:
        """Each omission that joins two words which no target has side by side."""
        for omission in self._omissions:
            for start in range(len(tokens)):
                at = start + len(omission.before)
                is_inside = 0 < at < len(tokens) - 1
                if is_inside and tokens[start : start + len(omission.phrase)] == omission.phrase:
                    joined = (tokens[at - 1], tokens[at + 1])
                    if all(map(str.isalpha, joined)) and not self._count(joined):
                        yield Edit(at, at + 1, "")

    def _count(self, phrase: Tokens) -> int:
        """How often the targets have this `phrase`."""
        return self._text.count(f" {' '.join(phrase).lower()} ")


def _omissions(sentence: Sentence, width: int) -> Iterator[_Omission]:
    """What every reference adds, with the `width` tokens on either side that none changes."""
    tokens, locks, references = sentence.source.split(), sentence.locks or (), len(sentence.targets)
    added = Counter(lock.edit for lock in locks if lock.is_gap and len(lock.edit.tokens) == 1)
    for edit, count in added.items():
        # One annotator's taste in commas cannot be told from a rule.
        if count < references or (references == 1 and is_punctuation(edit.text)):
            continue
        others = [lock for lock in locks if lock.edit != edit]
        for side in (Span(edit.start - width, edit.start), Span(edit.start, edit.start + width)):
            words = tuple(tokens[max(side.start, 0) : side.end])
            if len(words) == width and all(map(str.isalpha, words)) and not touched(side, others):
                is_before = side.start < edit.start
                yield _Omission(words if is_before else (), edit.text, () if is_before else words)
