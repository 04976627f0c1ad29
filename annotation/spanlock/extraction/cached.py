"""Tokens, tags and edits for scoring, where the same benchmark comes again and again."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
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
# Many variants have the very edits of their original.
RECENT_ANSWERS = 100


def retokenize(texts: Sequence[str]) -> list[str]:
    """Each text as spaCy's tokens, joined by spaces.

    Benchmarks are tokenised already, so spaCy sees only texts with a word that it would split.
    """
    spaced: dict[str, str] = {}
    words: set[str] = set()
    for text in dict.fromkeys(texts):
        words.update(parts := text.split())
        spaced[text] = text if (joined := " ".join(parts)) == text else joined
    if splitting := {word for word, tokens in _tokenized([*words]).items() if tokens != word}:
        spaced |= _tokenized([text for text in spaced if not splitting.isdisjoint(text.split())])
    return [spaced[text] for text in texts]


def _tokenized(texts: Sequence[str]) -> dict[str, str]:
    answers = _answers(Cache("tokens"), texts, str, _token_batch, len, jobs=1)
    return dict(zip(texts, answers, strict=True))


def parts_of_speech(texts: Sequence[str], *, jobs: int) -> Iterator[list[str]]:
    """For each tokenised text in turn, the tag of each token."""
    for tags in _answers(Cache("tags"), texts, str, _tag_batch, len, jobs):
        yield [its.split(" ")[1] for its in tags.split("\t") if its]


def find_edits(requests: Sequence[Request], *, jobs: int) -> Iterator[tuple[Lock, ...]]:
    """The edits for each request in turn, so that they can be scored while more are found.

    Requests that share words should stand together, since a batch parses shared words once.
    """
    changed = [request for request in requests if request.source != request.target]
    answers = _answers(Cache("edits"), changed, _question, _edit_batch, _weight, jobs)
    for request in requests:
        yield () if request.source == request.target else _locks(next(answers))


def _answers(
    cache: Cache,
    items: Sequence[T],
    question: Callable[[T], str],
    work: Callable[[list[T]], list[str]],
    weight: Callable[[T], int],
    jobs: int,
) -> Iterator[str]:
    """Each item's answer. Those that the cache lacks are worked out in batches, and stored."""
    questions = {item: question(item) for item in items}
    known = cache.get(questions.values())
    missing = (item for item, asked in questions.items() if asked not in known)
    tasks = list(batches(missing, weight, BATCH_CHARACTERS))
    finished = zip(tasks, where_model_is(work, tasks, jobs), strict=True)
    for item in items:
        if questions[item] not in known:
            batch, answers = next(finished)
            if batch is tasks[-1]:
                next(finished, None)  # Free the processes now: the caller may not read to the end.
            found = dict(zip(map(questions.__getitem__, batch), answers, strict=True))
            cache.put(found)
            known |= found
        yield known[questions[item]]


def _question(request: Request) -> str:
    return f"{request.typed:d}\n{request.source}\n{request.target}"


@lru_cache(maxsize=RECENT_ANSWERS)
def _locks(answer: str) -> tuple[Lock, ...]:
    return tuple([Lock(*row) for row in json.loads(answer)])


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
