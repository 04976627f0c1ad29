"""The places of an original that a rule may change, seen in the parse of its target."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Token

from spanlock.checks import lexicon
from spanlock.edits import Edit
from spanlock.locks import categories
from spanlock.synthetic.original import Original
from spanlock.synthetic.rules.thesaurus import Table, look_up

# What one rule can do at one place, best first.
Options = list[Edit]


class Places:
    """`words` are the target's tokens that no lock covers. Positions here are the target's."""

    def __init__(self, original: Original) -> None:
        self.words = [word.token for word in original.free]
        self.target = self.words[0].doc
        self._in_source = {word.token.i: word.at for word in original.free}
        self._lock_types = set(categories(original.locks))

    def has_error(self, *types: str) -> bool:
        """Whether a lock has one of these ERRANT `types`, such as `VERB:TENSE`."""
        return not self._lock_types.isdisjoint(types)

    def replace(self, word: Token, texts: Iterable[str]) -> Options:
        return self.rewrite(word.i, word.i + 1, texts)

    def insert(self, at: int, texts: Iterable[str]) -> Options:
        return self.rewrite(at, at, texts)

    def rewrite(self, start: int, end: int, texts: Iterable[str]) -> Options:
        """An edit of the source for each of `texts`, unless a lock is in the way."""
        edits = (self._edit(*self._blended(start, end, text)) for text in texts)
        return [edit for edit in edits if edit]

    def _blended(self, start: int, end: int, text: str) -> tuple[int, int, str]:
        """The change, widened to mend "a" or "an" before it, or the sentence's capitals."""
        following = self.target[end].text if end < len(self.target) else ""
        if start and (article := self.target[start - 1]).lower_ in ("a", "an"):
            needed = lexicon.article_for((text or following or "-").split()[0])
            if needed and needed != article.lower_:
                start, text = start - 1, f"{needed} {text}".strip()
        if start == 0 and self.target[0].text[0].isupper():
            if not text:
                end, text = end + 1, following
            elif end == 0 and not _keeps_capital(self.target[0]):
                end, text = 1, f"{text} {following.lower()}"
            text = text[:1].upper() + text[1:]
        elif start < end and self.target[start].is_title:
            text = text[:1].upper() + text[1:]
        return start, end, text.upper() if self.target.text.isupper() else text

    def _edit(self, start: int, end: int, text: str) -> Edit | None:
        in_source = self._in_source
        if start == end:
            if start in in_source:
                return Edit(in_source[start], in_source[start], text)
            before = in_source.get(start - 1)
            return None if before is None else Edit(before + 1, before + 1, text)
        if all(at in in_source for at in range(start, end)):
            return Edit(in_source[start], in_source[end - 1] + 1, text)
        return None

    def loose(self, *parts_of_speech: str) -> Iterator[Token]:
        """The unlocked words of these classes that are no part of a name or a set phrase."""
        for word in self.words:
            is_plain = word.is_alpha and (word.is_lower or (word.i == 0 and word.is_title))
            if word.pos_ in parts_of_speech and is_plain and not _is_in_a_set_phrase(word):
                yield word


def _keeps_capital(word: Token) -> bool:
    return (
        word.text == "I"
        or not word.is_title
        or not lexicon.is_listed(word.text)
        or (word.pos_ == "PROPN" or lexicon.is_name(word.text))
    )


def _is_in_a_set_phrase(word: Token) -> bool:
    """Such as "co - worker", "day to day", "high school" and "take place"."""
    around = [it for it in word.doc[max(word.i - 2, 0) : word.i + 3] if it != word]
    if any(it.lower_ == word.lower_ for it in around):
        return True
    beside = [it for it in around if abs(it.i - word.i) == 1]
    if any(it.text.endswith(("-", "/")) for it in beside):
        return True
    partners = look_up(Table.PARTNERS, word.lemma_, word.pos_)
    return any(it.lemma_.lower() in partners for it in (word.head, *word.children, *beside))
