"""An original as a method sees it: the parse of its target, where no error misleads the parser."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.tokens import Token

from spanlock.edits import Edit, Tokens
from spanlock.extraction import parse
from spanlock.formats.corpus.sentences import Sentence
from spanlock.locks import Lock, derive_target, of_reference

Perturbation = tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class Word:
    """An unlocked word: its place in the source, and its token in the parsed target."""

    at: int
    token: Token

    def replaced(self, text: str) -> Edit:
        return Edit(self.at, self.at + 1, text)

    def preceded(self, text: str) -> Edit:
        return Edit(self.at, self.at, text)


@dataclass(frozen=True, slots=True)
class Original:
    tokens: Tokens
    locks: tuple[Lock, ...]
    free: tuple[Word, ...]

    @classmethod
    def of(cls, tokens: Sequence[str], locks: Sequence[Lock]) -> "Original":
        """Parse the first reference of an English source. A word is free if nothing locks it."""
        (target,) = parse([derive_target(tokens, locks, ())])
        first = of_reference(locks)
        free = (
            Word(at, target[at + sum(lock.edit.growth for lock in first if lock.end <= at)])
            for at in range(len(tokens))
            if not any(lock.start <= at < lock.end for lock in locks)
        )
        return cls(tuple(tokens), tuple(locks), tuple(free))

    @classmethod
    def parsed(cls, sentence: Sentence) -> "Original":
        """An English `sentence` that has its locks."""
        return cls.of(sentence.source.split(), sentence.locks or ())
