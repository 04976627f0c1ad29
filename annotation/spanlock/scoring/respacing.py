"""Space raw predictions as their sources are spaced, so that spacing is not scored as an edit.

Both sentences are cut into the smallest pieces that any tokeniser could tell apart, and the pieces
are matched. Where a prediction runs two pieces together, the source decides whether they part;
where it has no say, spaCy does. No space is ever taken out, and no word is ever split.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from spanlock.languages import ENGLISH, Language, pipelines

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b"
_LETTER = r"[\w\u0300-\u036f]"
_PIECE = re.compile(
    rf"{_CLITIC}|\bcan(?=not\b)|\b(?:gon|wan)(?=na\b)|\bgot(?=ta\b)"
    rf"|{_LETTER}+?(?=n['’]t\b)|{_LETTER}+|\S",
    re.IGNORECASE,
)
_IS_CLITIC = re.compile(_CLITIC, re.IGNORECASE).fullmatch
_MARK = rf"(?:[,.;:?!)،؛؟۔।](?=[\"'”’»]*(?!\S))|{_CLITIC})"
_ATTACHED, _DETACHED = re.compile(rf"(?<=\S){_MARK}"), re.compile(rf" {_MARK}")
_TWO_STOPS = re.compile(r"(?<!\.)\.\.(?!\.)")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
# Predictions are raw when they attach at least this share of the marks that their sources detach.
RAW_SHARE = 1 / 3


class _Piece(NamedTuple):
    text: str
    offset: int
    is_spaced: bool


def look_raw(sources: Sequence[str], predictions: Sequence[str]) -> bool:
    """Whether predictions, on the whole, attach the punctuation that their sources set apart."""
    before, after = "\n".join(sources), "\n".join(predictions)
    detached = len(_DETACHED.findall(before))
    lost = detached - len(_DETACHED.findall(after))
    if lost < RAW_SHARE * detached:
        return False
    gained = len(_ATTACHED.findall(after)) - len(_ATTACHED.findall(before))
    return gained > 0 and gained >= RAW_SHARE * detached


def is_raw(source: str, prediction: str) -> bool:
    """As `look_raw`, for one sentence."""
    return prediction != source and look_raw([source], [prediction])


def respace(source: str, prediction: str, language: Language = ENGLISH) -> str:
    """The prediction as tokens, split at punctuation and clitics the way its source is."""
    prediction = " ".join(prediction.split())
    if prediction == source:
        return prediction
    old, new = _pieces(source), _pieces(prediction)
    twins = {
        block.b + step: block.a + step
        for block in Indel.editops(_keys(old), _keys(new)).as_matching_blocks()
        for step in range(block.size)
    }
    kept, breaks = _in_kept_tokens(old, new, twins), _breaks(prediction, language)
    parts = []
    for index, piece in enumerate(new):
        is_spaced = piece.is_spaced
        if index and not is_spaced:
            guide = _guide(old, new, twins, kept, index)
            if guide is None:
                is_clitic = language.is_english and bool(_IS_CLITIC(piece.text))
                is_spaced = piece.offset in breaks or is_clitic
            else:
                is_spaced = guide.is_spaced and not _is_one_word(new[index - 1], piece, breaks)
        parts.append(f" {piece.text}" if is_spaced else piece.text)
    return "".join(parts)


def _guide(
    old: list[_Piece], new: list[_Piece], twins: dict[int, int], kept: set[int], index: int
) -> _Piece | None:
    """The source's piece that shows whether a space belongs before `new[index]`, if one does."""
    left, right = twins.get(index - 1), twins.get(index)
    if left is not None and right == left + 1 and (old[left + 1].is_spaced or index in kept):
        return old[left + 1]
    # A mark inside a token stays inside it when a word beside it changes: `well-knwon`.
    for mark, twin in ((index - 1, left), (index, right)):
        if twin is not None and _is_inner(old, twin) and _is_inner(new, mark):
            return old[twin]
    return None


def _in_kept_tokens(old: list[_Piece], new: list[_Piece], twins: dict[int, int]) -> set[int]:
    """The indexes in `new` of the pieces that continue a token of the source which is still whole.

    One that was taken apart, as when `it?Well` gets its space, shows nothing about spacing.
    """
    bounds = [0, *(at for at, piece in enumerate(old) if piece.is_spaced), len(old)]
    old_keys, new_keys = _keys(old), _keys(new)

    @cache
    def is_whole(token: int, shift: int) -> bool:
        start, end = bounds[token - 1], bounds[token]
        there = slice(max(start + shift, 0), end + shift)
        is_same = new_keys[there] == old_keys[start:end]
        return is_same and not any(piece.is_spaced for piece in new[there][1:])

    inner = ((index, at) for index, at in twins.items() if not old[at].is_spaced)
    return {index for index, at in inner if is_whole(bisect(bounds, at), index - at)}


def _is_inner(pieces: list[_Piece], index: int) -> bool:
    """Whether the piece is a mark with a word right against each side."""
    if not 0 < index < len(pieces) - 1:
        return False
    before, piece, after = pieces[index - 1 : index + 2]
    is_tight = not (piece.is_spaced or after.is_spaced)
    return is_tight and before.text.isalnum() and after.text.isalnum() and not piece.text.isalnum()


def _is_one_word(left: _Piece, right: _Piece, breaks: set[int]) -> bool:
    return (left.text + right.text).isalnum() and right.offset not in breaks


def _pieces(text: str) -> list[_Piece]:
    return [
        _Piece(match[0], match.start(), text[match.start() - 1 : match.start()] == " ")
        for match in _PIECE.finditer(text)
    ]


def _keys(pieces: list[_Piece]) -> list[str]:
    return [piece.text.lower().translate(_STRAIGHT) for piece in pieces]


def _breaks(text: str, language: Language) -> set[int]:
    """The offsets at which spaCy ends a token, and between two full stops that are no ellipsis."""
    offsets = [index + 1 for index, character in enumerate(text) if character != " "]
    # English's model tokenises by these same rules, but MaxMatch must do without that model.
    tokens = pipelines.tokenize("en", text) if language.is_english else language.tokenize(text)
    ends = {offsets[end - 1] for end in accumulate(map(len, tokens))}
    return ends | {match.start() + 1 for match in _TWO_STOPS.finditer(text)}
