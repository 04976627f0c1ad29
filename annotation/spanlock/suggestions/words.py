"""Where the words of a sentence are. In Chinese and Japanese, a word has several tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from spanlock.edits import Edit, Span, Tokens
from spanlock.languages import Language, codes
from spanlock.locks import Lock, derive_target, of_reference, touched

# Japanese writes its endings and particles in hiragana, which parts the other words.
_JAPANESE_WORD = regex.compile(r"\p{Han}+|[\p{Katakana}ー]+|.")


def words_of(tokens: Sequence[str], locks: Sequence[Lock], language: Language) -> list[Span]:
    """The words of an original of which no part is locked, as spans of its `tokens`.

    They are found in its target, where no error misleads the search.
    """
    corrections = [lock.edit for lock in of_reference(locks)]
    in_source = {
        moved(token, corrections).start: token.start
        for token in (Span(at, at + 1) for at in range(len(tokens)))
        if not touched(token, locks)
    }
    words = []
    for word in segment(derive_target(tokens, locks, ()), language):
        if all(at in in_source for at in range(word.start, word.end)):
            words.append(Span(in_source[word.start], in_source[word.end - 1] + 1))
    return [word for word in words if not touched(word, locks)]


def moved(span: Span, edits: Iterable[Edit]) -> Span:
    """Where `span` stands after `edits`, none of which overlaps it."""
    offset = sum(edit.growth for edit in edits if edit.end <= span.start)
    return Span(span.start + offset, span.end + offset)


def segment(sentence: Tokens, language: Language) -> Iterator[Span]:
    """The span of each word and mark of a `sentence` in `language`."""
    token_ends = [0, *accumulate(map(len, sentence))]
    word_ends = set(token_ends)
    if language.by_character:
        word_ends = {0, *accumulate(map(len, _cut("".join(sentence), language)))}
    bounds = (at for at, end in enumerate(token_ends) if end in word_ends)
    return (Span(start, end) for start, end in pairwise(bounds))


def _cut(text: str, language: Language) -> list[str]:
    if codes.primary(language.code) != "zh":
        return list(_JAPANESE_WORD.findall(text))
    import rjieba  # noqa: PLC0415 - part of the extra

    # With `hmm`, it would join characters into words that its dictionary lacks.
    return rjieba.cut(text, hmm=False)
