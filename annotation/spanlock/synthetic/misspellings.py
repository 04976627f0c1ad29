"""Wrong letters or characters that turn a word into no word, in any language."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import regex
from rapidfuzz.distance import OSA, Postfix, Prefix

from spanlock.edits import Edit, Span, Tokens, apply
from spanlock.languages import Language, codes, frequencies

# Zipf frequencies: 3 is once in a million words. Two characters side by side often spell a rare
# word by chance, so their word must be more common.
COMMON_WORD, COMMON_PAIR = 3.0, 4.0
# A shorter word with a wrong letter is too often another word. Without a word list to tell, only
# longer ones are safe.
MIN_LETTERS, MIN_LETTERS_UNLISTED = 5, 7

# The wrong letters, and the right ones for which they stood.
Confusion = tuple[str, str]

_is_lower_case = regex.compile(r"[\p{Ll}\p{Lo}\p{M}]+").fullmatch
_is_han = regex.compile(r"\p{Script=Han}+").fullmatch


def speller(targets: Sequence[str], language: Language) -> "Letters | Characters":
    """What makes misspellings in `language`. Nothing in the tokenised `targets` counts as one."""
    return (Characters if language.by_character else Letters)(targets, language)


class Letters:
    """For languages that set their words apart with spaces."""

    reach = 0  # How many tokens on each side a misspelling depends on.

    def __init__(self, targets: Sequence[str], language: Language) -> None:
        self._code = codes.primary(language.code)
        self._is_latin = codes.script(language.code) == "Latn"
        self._words = {word for target in targets for word in target.lower().split()}

    def confusion(self, tokens: Tokens, correction: Edit) -> Confusion | None:
        """What was confused, if the `correction` of these `tokens` mends a misspelling."""
        wrong, right = " ".join(tokens[correction.start : correction.end]), correction.text
        if OSA.distance(wrong, right) != 1 or not self._misspells(wrong, right):
            return None
        start = Prefix.similarity(wrong, right)
        end = Postfix.similarity(wrong[start:], right[start:])
        if len(wrong) != len(right):  # A letter too many or too few keeps the one before it.
            start -= 1
        return wrong[start : len(wrong) - end], right[start : len(right) - end]

    def confused(self, tokens: Tokens, confusions: Collection[Confusion]) -> Iterator[Edit]:
        """Each misspelling that one of the `confusions` makes in `tokens`."""
        for at, word in enumerate(tokens):
            for wrong, right in confusions:
                misspelt = word[0] + word[1:].replace(right, wrong, 1)
                if misspelt != word and self._misspells(misspelt, word):
                    yield Edit(at, at + 1, misspelt)

    def swapped(self, tokens: Tokens) -> Iterator[Edit]:
        """Each misspelling in which the two letters in the middle of a word change places."""
        for at, word in enumerate(tokens):
            start = len(word) // 2 - 1
            pair = word[start : start + 2]
            misspelt = word[:start] + pair[::-1] + word[start + 2 :]
            if misspelt != word and self._misspells(misspelt, word):
                yield Edit(at, at + 1, misspelt)

    def _misspells(self, wrong: str, right: str) -> bool:
        # A word with another beginning or ending may be a real form that no list has.
        is_inside = wrong[:1] == right[:1] and wrong[-2:] == right[-2:]
        if len(right) < MIN_LETTERS or not is_inside or not _is_lower_case(wrong + right):
            return False
        is_foreign = right.isascii() and not self._is_latin
        if is_foreign or wrong in self._words:
            return False
        frequency = frequencies.zipf(right, self._code)
        if frequency is None:
            return len(right) >= MIN_LETTERS_UNLISTED
        return frequency >= COMMON_WORD and not frequencies.zipf(wrong, self._code)


class Characters:
    """As `Letters`, for Chinese and Japanese. A wrong character makes no word with a neighbour."""

    reach = 1

    def __init__(self, targets: Sequence[str], language: Language) -> None:
        self._code = codes.primary(language.code)
        self._pairs = {pair for target in targets for pair in pairwise(target.split())}

    def confusion(self, tokens: Tokens, correction: Edit) -> Confusion | None:
        wrong, right = tokens[correction.start : correction.end], correction.tokens
        undoing = Edit(correction.start, correction.end, " ".join(wrong))
        if len(wrong) == len(right) == 1 and self._misspells(apply(tokens, [correction]), undoing):
            return wrong[0], right[0]
        return None

    def confused(self, tokens: Tokens, confusions: Collection[Confusion]) -> Iterator[Edit]:
        for at, character in enumerate(tokens):
            edits = (Edit(at, at + 1, wrong) for wrong, right in confusions if right == character)
            yield from (edit for edit in edits if self._misspells(tokens, edit))

    def swapped(self, tokens: Tokens) -> Iterator[Edit]:
        for at, (first, second) in enumerate(pairwise(tokens)):
            edit = Edit(at, at + 2, f"{second} {first}")
            if self._frequency(first + second) >= COMMON_PAIR and self._misspells(tokens, edit):
                yield edit

    def _misspells(self, tokens: Tokens, edit: Edit) -> bool:
        if not _is_han("".join([*tokens[edit.start : edit.end], *edit.tokens])):
            return False
        near = Span(max(edit.start - 1, 0), edit.end + 1)
        right, wrong = (it[near.start : near.end] for it in (tokens, apply(tokens, [edit])))
        return (
            any(self._frequency(a + b) >= COMMON_PAIR for a, b in pairwise(right))
            # The list has no traditional characters, and one of those is no misspelling.
            and all(map(self._frequency, edit.tokens))
            and not any((a, b) in self._pairs or self._frequency(a + b) for a, b in pairwise(wrong))
        )

    def _frequency(self, word: str) -> float:
        return frequencies.zipf(word, self._code) or 0
