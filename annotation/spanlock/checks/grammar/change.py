"""A perturbation seen on the corrected sentence, with both sides parsed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from spacy.tokens import Doc, Token

from spanlock.edits import Edit, Span, diff, position
from spanlock.locks import Lock, touched


@dataclass(frozen=True, slots=True)
class Fault:
    """What a rule found, and where in the sentence that it read."""

    code: str
    detail: str
    place: Span


def around(*words: Token) -> Span:
    """From the first of the words to the last."""
    return Span(min(word.i for word in words), max(word.i for word in words) + 1)


def beside(word: Token, offset: int) -> Token | None:
    return word.doc[word.i + offset] if 0 <= word.i + offset < len(word.doc) else None


def text_beside(word: Token, offset: int) -> str:
    other = beside(word, offset)
    return "" if other is None else other.lower_


def dependents(word: Token, *relations: str) -> list[Token]:
    return [child for child in word.children if child.dep_ in relations]


def spaced(words: Iterable[Token]) -> str:
    return " ".join(word.text for word in words)


@dataclass(frozen=True, slots=True)
class Step:
    """A run of changed words: its place in the original's source, and in the two targets."""

    origin: Span
    before: Span
    after: Span
    old: tuple[Token, ...]
    new: tuple[Token, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """`before` is the original's target and `after` the variant's.

    `kept` gives the position in `after` of each word that stayed, and `corrections` the place of
    each lock's correction in `before`.
    """

    before: Doc
    after: Doc
    steps: tuple[Step, ...]
    kept: dict[int, int]
    corrections: dict[Lock, Span]

    @classmethod
    def of(
        cls,
        tokens: Sequence[str],
        locks: Sequence[Lock],
        perturbation: Sequence[Edit],
        before: Doc,
        after: Doc,
    ) -> Self:
        steps = []
        corrections = {}
        corrected = perturbed = 0  # How far the locks and the edits so far have moved the words.
        for item in sorted([*locks, *_joined(perturbation, locks)], key=position):
            if isinstance(item, Lock):
                start = item.start + corrected
                corrections[item] = Span(start, start + len(item.edit.tokens))
                corrected += item.edit.growth
            elif isinstance(item, Edit):
                # An edit may retype words, which are then no part of the change.
                for part in diff(tokens[item.start : item.end], item.tokens):
                    origin = Span(item.start + part.start, item.start + part.end)
                    old = Span(origin.start + corrected, origin.end + corrected)
                    new = Span(old.start + perturbed, old.end + perturbed + part.growth)
                    words = tuple(before[old.start : old.end]), tuple(after[new.start : new.end])
                    steps.append(Step(origin, old, new, *words))
                    perturbed += part.growth
        gone = {word.i for step in steps for word in step.old}
        added = {word.i for step in steps for word in step.new}
        stayed = [index for index in range(len(before)) if index not in gone]
        places = [index for index in range(len(after)) if index not in added]
        return cls(before, after, tuple(steps), dict(zip(stayed, places, strict=True)), corrections)

    def stays(self, *words: Token) -> bool:
        """Whether these words of the original are all still there."""
        return all(word.i in self.kept for word in words)

    def now(self, word: Token) -> Token:
        """A word of the original that stays, as the variant's parse has it."""
        return self.after[self.kept[word.i]]

    def swaps(self) -> Iterator[tuple[Token, Token]]:
        """Each word that was replaced by one word, and that word."""
        for step in self.steps:
            if len(step.old) == len(step.new) == 1:
                yield step.old[0], step.new[0]

    def nearest(self, place: Span) -> Step:
        return min(
            self.steps,
            key=lambda step: (step.after.distance(place), not step.after.collides(place)),
        )

    def reaches(self, fault: Fault) -> bool:
        """Whether a fault of the variant is at a change. Further off, it is a parser's mistake."""
        return any(step.after.distance(fault.place) == 0 for step in self.steps)

    def inherits(self, fault: Fault, old_faults: Iterable[Fault]) -> bool:
        """Whether the original has a fault of this kind in the same place."""
        return any(
            old.code == fault.code and self._moved(old.place).collides(fault.place)
            for old in old_faults
        )

    def _moved(self, place: Span) -> Span:
        ends = [self.kept[index] for index in range(place.start, place.end) if index in self.kept]
        for step in self.steps:
            if step.before.collides(place):
                ends += [word.i for word in step.new]
        return Span(min(ends, default=0), max(ends, default=-1) + 1)


def _joined(perturbation: Sequence[Edit], locks: Sequence[Lock]) -> list[Edit]:
    """The edits, as one where they stand side by side with no locked gap between them."""
    joined: list[Edit] = []
    for edit in sorted(perturbation, key=position):
        if (
            joined
            and joined[-1].end == edit.start
            and not touched(Span(edit.start, edit.start), locks)
        ):
            last = joined.pop()
            joined.append(Edit(last.start, edit.end, f"{last.text} {edit.text}"))
        else:
            joined.append(edit)
    return joined
