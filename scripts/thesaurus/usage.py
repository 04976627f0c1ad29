"""How words are used, counted in the parsed examples and definitions of WordNet."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from spacy.tokens import Doc, Token
from wordnet import FILES

from spanlock.synthetic.rules.thesaurus import frame

Key = tuple[str, str]


class Usage:
    """Everything is by lemma and part of speech. `uses` are the word's tokens."""

    def __init__(self, texts: Iterable[Doc]) -> None:
        self.uses: dict[Key, list[Token]] = defaultdict(list)
        self.frames: dict[Key, Counter[str]] = defaultdict(Counter)
        self.modifiers: dict[Key, Counter[str]] = defaultdict(Counter)
        self.objects: Counter[tuple[str, str]] = Counter()
        for text in texts:
            for word in text:
                if word.pos_ in FILES and word.is_alpha and word.is_lower:
                    self._count(word)

    def _count(self, word: Token) -> None:
        key, head = (word.lemma_, word.pos_), word.head
        self.uses[key].append(word)
        self.frames[key][frame(word)] += 1
        if word.dep_ in ("amod", "advmod") and head.i == word.i + 1:
            self.modifiers[head.lemma_, head.pos_][word.text] += 1
        if word.dep_ == "dobj":
            self.objects[head.lemma_, word.lemma_] += 1
