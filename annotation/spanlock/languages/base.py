"""The interface that every language has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from spanlock import tokens
from spanlock.cases import Pair
from spanlock.edits import Tokens
from spanlock.extraction.batch import Request
from spanlock.languages import codes
from spanlock.locks import Lock


@dataclass(frozen=True)
class Language(ABC):
    """A language, as a value. `get_language` makes one.

    In every language, a sentence inside Spanlock is its tokens joined by single spaces. `show`
    turns that into what pages and files hold, and `read` turns it back.
    """

    code: str

    # The grammar warnings, the gap rule's word lists and rule-made variants know only English.
    is_english: ClassVar[bool] = False
    # Whether a token is a character, and text is written without spaces.
    by_character: ClassVar[bool] = False
    # Matches the spaces that `show` drops, in both Python and JavaScript.
    unwritten_space: ClassVar[str] = ""

    @property
    def name(self) -> str:
        return codes.name(self.code)

    @property
    def direction(self) -> str:
        """`ltr` or `rtl`, as in HTML."""
        return "rtl" if codes.script(self.code) in codes.RIGHT_TO_LEFT_SCRIPTS else "ltr"

    @abstractmethod
    def tokenize(self, text: str) -> Tokens:
        """The tokens of ordinary `text`."""

    def retokenize(self, texts: Sequence[str]) -> list[str]:
        """Many texts, raw or tokenised, each as its tokens joined by spaces."""
        known = {text: " ".join(self.tokenize(text)) for text in dict.fromkeys(texts)}
        return [known[text] for text in texts]

    @abstractmethod
    def token_pattern(self, split_hyphens: bool) -> str:
        """Matches one token of what a person types, in both Python and JavaScript."""

    def tokenize_typed(
        self, text: str, *, split_hyphens: bool = False, beside: Sequence[str] = ()
    ) -> Tokens:
        """The tokens that the editor makes of typed text. See `spanlock.tokens.split`."""
        return tokens.split(text, self.token_pattern(split_hyphens), beside)

    def show(self, sentence: str) -> str:
        """A tokenised sentence as pages and files hold it."""
        return sentence

    def read(self, shown: str) -> str:
        """The tokenised sentence that `show` gave this for."""
        return shown

    @abstractmethod
    def detokenize(self, sentence: str) -> str:
        """A tokenised sentence as people type it, for a system that expects raw text."""

    @abstractmethod
    def extract(
        self, pairs: Iterable[Pair], *, jobs: int = 1, typed: bool = True
    ) -> Iterator[tuple[Lock, ...]]:
        """The edits that turn the source of each of the tokenised `pairs` into its target.

        Up to `jobs` processes share the work. If `typed` is false, the edits need no error types.
        """

    @abstractmethod
    def find_edits(self, requests: Sequence[Request], *, jobs: int) -> Iterator[tuple[Lock, ...]]:
        """As `extract`, for scoring: types only where asked for."""

    @abstractmethod
    def parts_of_speech(self, texts: Sequence[str], *, jobs: int) -> Iterator[list[str]]:
        """The universal tag of each token of each tokenised text. Empty where none is known."""

    @abstractmethod
    def frequency(self, words: Sequence[str]) -> float | None:
        """The Zipf frequency of the rarest of `words`, or None if the language has no list."""

    @abstractmethod
    def versions(self) -> Mapping[str, str]:
        """All that decides which edits are found, for signatures and releases."""
