"""Edits on a tokenised sentence. Positions are token indices, half-open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum

Tokens = tuple[str, ...]


class Action(StrEnum):
    REPLACE = "replace"
    INSERT = "insert"
    DELETE = "delete"


@dataclass(frozen=True, slots=True)
class Span:
    """Tokens start to end. An empty span is the gap before token `start`."""

    start: int
    end: int

    @property
    def is_gap(self) -> bool:
        return self.start == self.end

    def collides(self, other: "Span") -> bool:
        """Whether the two share a token or a gap. Standing side by side is no collision."""
        if self.is_gap and other.is_gap:
            return self.start == other.start
        return self.start < other.end and other.start < self.end

    def distance(self, other: "Span") -> int:
        """How many tokens lie between the two."""
        return max(other.start - self.end, self.start - other.end, 0)


@dataclass(frozen=True, slots=True)
class Edit(Span):
    """Put `text`, tokens joined by spaces, in place of the tokens from `start` to `end`."""

    text: str

    @property
    def tokens(self) -> Tokens:
        return tuple(self.text.split())

    @property
    def action(self) -> Action:
        if self.is_gap:
            return Action.INSERT
        return Action.REPLACE if self.tokens else Action.DELETE

    @property
    def size(self) -> int:
        """The number of tokens changed: the longer of the two sides."""
        return max(self.end - self.start, len(self.tokens))

    @property
    def growth(self) -> int:
        """By how many tokens the sentence grows."""
        return len(self.tokens) - (self.end - self.start)


def position(span: Span) -> tuple[int, int]:
    """Sort key for reading order: a gap comes before the token that follows it."""
    return span.start, span.end


def apply(tokens: Sequence[str], edits: Iterable[Edit]) -> Tokens:
    """The sentence after edits that do not overlap. Insertions at one gap keep their order."""
    result: list[str] = []
    done = 0
    for edit in sorted(edits, key=position):
        result += tokens[done : edit.start]
        result += edit.tokens
        done = edit.end
    return (*result, *tokens[done:])


def diff(before: Sequence[str], after: Sequence[str]) -> tuple[Edit, ...]:
    """Edits that turn one sentence into the other, by plain token comparison."""
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return tuple(
        Edit(start, end, " ".join(after[first:last]))
        for operation, start, end, first, last in opcodes
        if operation != "equal"
    )
