"""Tokens, tags and edits for scoring, where the same benchmark comes again and again."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from spanlock.extraction import parse, tokenize
from spanlock.extraction.batch import BATCH_CHARACTERS, Request, extract_batch
from spanlock.extraction.cache import Cache
from spanlock.extraction.head_start import where_model_is
from spanlock.extraction.workers import batches
from spanlock.locks import Lock

T = TypeVar("T")

# Most untyped pairs are never parsed, so a batch can hold more of them.
UNTYPED_DISCOUNT = 2


def retokenize(texts: Sequence[str]) -> list[str]:
    """Each text as spaCy's tokens, joined by spaces.

    Benchmarks are tokenised already, so spaCy sees only texts with a word that it would split.
    """
    spaced: dict[str, str] = {}
    words: set[str] = set()
    for text in dict.fromkeys(texts):
        words.update(parts := text.split())
        spaced[text] = text if (joined := " ".join(parts)) == text else joined
    if splitting := {word for word, tokens in _tokenized(words).items() if tokens != word}:
        spaced |= _tokenized([text for text in spaced if not splitting.isdisjoint(text.split())])
    return [spaced[text] for text in texts]


def _tokenized(texts: Iterable[str]) -> dict[str, str]:
    answers = _answers(Cache("tokens"), {text: text for text in texts}, _token_batch, len, jobs=1)
    return {text: tokens for found in answers for text, tokens in found.items()}


def parts_of_speech(
    texts: Sequence[str], *, jobs: int, progress: Callable[[int], None]
) -> dict[str, list[str]]:
    """The tag of each token of each tokenised text. `progress` is told how many texts are done."""
    questions = {text: text for text in texts}
    answers = _answers(Cache("tags"), questions, _tag_batch, len, jobs)
    return {
        text: [its.split(" ")[1] for its in tags.split("\t") if its]
        for text, tags in _counted(answers, texts, progress)
    }


def find_edits(
    requests: Sequence[Request], *, jobs: int, progress: Callable[[int], None]
) -> list[tuple[Lock, ...]]:
    """The edits for each request. `progress` is told how many are done.

    Requests that share words should stand together, since a batch parses shared words once.
    """
    questions = {
        r: f"{r.typed:d}\n{r.source}\n{r.target}" for r in requests if r.source != r.target
    }
    unchanged = len(requests) - len(changed := [r for r in requests if r in questions])
    answers = _answers(Cache("edits"), questions, _edit_batch, _weight, jobs)
    found = dict(_counted(answers, changed, lambda done: progress(unchanged + done)))
    # Many variants have the very edits of their original.
    edits = {it: tuple([Lock(*row) for row in json.loads(it)]) for it in {"[]", *found.values()}}
    return [edits[found.get(request, "[]")] for request in requests]


def _answers(
    cache: Cache,
    questions: dict[T, str],
    work: Callable[[list[T]], list[str]],
    weight: Callable[[T], int],
    jobs: int,
) -> Iterator[dict[T, str]]:
    """What the cache knows; then the rest, a batch at a time, which the cache learns."""
    known = cache.get(questions.values())
    yield {item: known[question] for item, question in questions.items() if question in known}
    missing = (item for item, question in questions.items() if question not in known)
    tasks = list(batches(missing, weight, BATCH_CHARACTERS))
    for batch, answers in zip(tasks, where_model_is(work, tasks, jobs), strict=True):
        found = dict(zip(batch, answers, strict=True))
        cache.put({questions[item]: answer for item, answer in found.items()})
        yield found


def _counted(
    answers: Iterable[dict[T, str]], asked: Iterable[T], progress: Callable[[int], None]
) -> Iterator[tuple[T, str]]:
    repeats, done = Counter(asked), 0
    for found in answers:
        yield from found.items()
        done += sum(repeats[item] for item in found)
        progress(done)


def _token_batch(texts: list[str]) -> list[str]:
    return [" ".join(tokenize(text)) for text in texts]


def _tag_batch(texts: list[str]) -> list[str]:
    docs = list(parse(map(str.split, texts)))
    from spanlock.extraction.words import tags_of  # noqa: PLC0415 - imports spaCy

    return list(map(tags_of, docs))


def _edit_batch(requests: list[Request]) -> list[str]:
    return [
        json.dumps([(edit.start, edit.end, edit.correction, edit.type) for edit in edits])
        for edits in extract_batch(requests, Cache("tags"))
    ]


def _weight(request: Request) -> int:
    return request.weight if request.typed else request.weight // UNTYPED_DISCOUNT
