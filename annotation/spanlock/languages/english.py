"""English: spaCy's model and ERRANT."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from spanlock import extraction, tokens
from spanlock.cases import Pair
from spanlock.edits import Tokens
from spanlock.extraction import cached
from spanlock.extraction.batch import Request
from spanlock.extraction.versions import versions
from spanlock.languages.base import Language
from spanlock.languages.detokenizer import detokenize
from spanlock.locks import Lock


class English(Language):
    is_english = True
    name = "English"
    direction = "ltr"

    def tokenize(self, text: str) -> Tokens:
        return extraction.tokenize(text)

    def retokenize(self, texts: Sequence[str]) -> list[str]:
        return cached.retokenize(texts)

    def token_pattern(self, split_hyphens: bool) -> str:
        return tokens.english(split_hyphens)

    def detokenize(self, sentence: str) -> str:
        return detokenize(sentence)

    def extract(
        self, pairs: Iterable[Pair], *, jobs: int = 1, typed: bool = True
    ) -> Iterator[tuple[Lock, ...]]:
        return extraction.extract(pairs, jobs=jobs, typed=typed)

    def find_edits(self, requests: Sequence[Request], *, jobs: int) -> Iterator[tuple[Lock, ...]]:
        return cached.find_edits(requests, jobs=jobs)

    def parts_of_speech(self, texts: Sequence[str], *, jobs: int) -> Iterator[list[str]]:
        return cached.parts_of_speech(texts, jobs=jobs)

    def frequency(self, words: Sequence[str]) -> float | None:
        from wordfreq import zipf_frequency  # noqa: PLC0415 - slow to import, and seldom needed

        return min(zipf_frequency(word, "en") for word in words)

    def versions(self) -> Mapping[str, str]:
        return versions()
