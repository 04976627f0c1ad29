"""From a model's guesses to words that fit: sifted, checked and ranked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from spanlock.checks import Limits, refusals, warnings_of_each
from spanlock.edits import Edit, Span, Tokens
from spanlock.languages import Language
from spanlock.locks import Lock, derive_target, of_reference
from spanlock.suggestions import english, neutral
from spanlock.suggestions.guesses import Guess
from spanlock.suggestions.words import moved, segment

if TYPE_CHECKING:
    from spanlock.suggestions.model import MaskedModel

# What these take from a guess's score. They were fitted to model-labelled guesses.
SHIFT_PENALTY = 12.0
REPEAT_PENALTY = 3.0


class Choice(NamedTuple):
    """An edit of the original. The higher its `score`, the likelier it is to be sound."""

    edit: Edit
    score: float


@dataclass(frozen=True)
class Chooser:
    """Finds words for a variant: an original's `tokens` and `locks`, and the `edits` so far."""

    model: "MaskedModel"
    language: Language
    tokens: Tokens
    locks: tuple[Lock, ...]
    edits: tuple[Edit, ...] = ()

    @cached_property
    def target(self) -> Tokens:
        """The model reads the target: the learner's errors would only mislead it."""
        return derive_target(self.tokens, self.locks, self.edits)

    def choose(self, spans: Sequence[Span], *, each: int, most: int) -> list[Choice]:
        """Words for `spans`, best first. Each is an unlocked word, or a gap before one.

        English takes no gaps. Of the best `each` guesses for every span, the best `most` of all
        are checked.
        """
        guesses = self.model.guess(self.target, list(map(self._place, spans)), self.language)
        choices = [
            choice
            for span, guessed in zip(spans, guesses, strict=True)
            for choice in _best(self._fitted(span, guessed))[:each]
        ]
        if not (choices := self._checked(_best(choices)[:most])):
            return []
        shifts = self.model.shifts(self.target, self._in_target(choices), self.language)
        return _best(
            Choice(edit, score - SHIFT_PENALTY * shift)
            for (edit, score), shift in zip(choices, shifts, strict=True)
        )

    def _fitted(self, span: Span, guesses: Sequence[Guess]) -> list[Choice]:
        """The guesses that could stand in the span, each once."""
        place, language = self._place(span), self.language
        if language.is_english:
            fitted = english.fitted(guesses, self.target, place)
        else:
            fitted = neutral.fitted(guesses, self.target, place, language)
        old = self._word(place)
        others = {self._word(word) for word in segment(self.target, language) if word != place}
        found: dict[str, Choice] = {}
        for word, score in fitted:
            edit = Edit(span.start, span.end, language.read(word))
            # A sentence seldom keeps its sense if a word comes to repeat, or ceases to.
            repeats = len(others & {old, word.lower()})
            found.setdefault(word.lower(), Choice(edit, score - REPEAT_PENALTY * repeats))
        return [choice for word, choice in found.items() if word != old]

    def _checked(self, choices: list[Choice]) -> list[Choice]:
        """Those that keep the old word's role, and draw no refusal and no new warning."""
        tokens, locks, language = self.tokens, self.locks, self.language
        if language.is_english:
            keep_roles = english.keep_roles(self.target, self._in_target(choices))
        else:
            keep_roles = neutral.keep_roles(self.target, self._in_target(choices), language)
        choices = [
            choice
            for choice in compress(choices, keep_roles)
            if not refusals(tokens, locks, [(*self.edits, choice.edit)], Limits(), language)
        ]
        variants = [self.edits, *((*self.edits, choice.edit) for choice in choices)]
        warnings = warnings_of_each(((tokens, locks, it) for it in variants), language)
        already, *found = (Counter((it.code, it.detail) for it in some) for some in warnings)
        return [choice for choice, now in zip(choices, found, strict=True) if now <= already]

    def _place(self, span: Span) -> Span:
        """Where a span of the original stands in the target."""
        return moved(span, [*self.edits, *(lock.edit for lock in of_reference(self.locks))])

    def _in_target(self, choices: Iterable[Choice]) -> list[Edit]:
        places = ((self._place(edit), edit.text) for edit, _ in choices)
        return [Edit(place.start, place.end, text) for place, text in places]

    def _word(self, place: Span) -> str:
        return "".join(self.target[place.start : place.end]).lower()


def _best(choices: Iterable[Choice]) -> list[Choice]:
    return sorted(choices, key=lambda choice: -choice.score)
