"""Tokens and edits for scoring, where the same benchmark comes again and again."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from spanlock.extraction import tokenize
from spanlock.extraction.batch import BATCH_CHARACTERS, Request, extract_batch
from spanlock.extraction.cache import Cache
from spanlock.extraction.workers import batches, in_order
from spanlock.locks import Lock

# Most untyped pairs are never parsed, so a batch can hold more of them.
UNTYPED_DISCOUNT = 2


def retokenize(texts: Sequence[str]) -> list[str]:
    """Each text as spaCy's tokens, joined by spaces.

    Benchmarks are tokenised already, so spaCy sees only texts with a word that it would split.
    """
    distinct = list(dict.fromkeys(texts))
    words: set[str] = set()
    for text in distinct:
        words.update(text.split())
    splitting = {word for word, tokens in _tokenized(words).items() if tokens != word}
    known = _tokenized([text for text in distinct if not splitting.isdisjoint(text.split())])
    return [known.get(text) or " ".join(text.split()) for text in texts]


def _tokenized(texts: Collection[str]) -> dict[str, str]:
    cache = Cache("tokens")
    known = cache.get(texts)
    new = {text: " ".join(tokenize(text)) for text in texts if text not in known}
    cache.put(new)
    return known | new


def find_edits(
    requests: Sequence[Request], *, jobs: int, progress: Callable[[int], None]
) -> list[tuple[Lock, ...]]:
    """The edits for each request. `progress` is told how many are done.

    Requests that share words should stand together, since a batch parses shared words once.
    """
    cache = Cache("edits")
    repeats = Counter(request for request in requests if request.source != request.target)
    questions = {r: f"{r.typed:d}\n{r.source}\n{r.target}" for r in repeats}
    known = cache.get(questions.values())
    found = {
        request: tuple([Lock(*row) for row in json.loads(known[question])])
        for request, question in questions.items()
        if question in known
    }
    missing = [request for request in repeats if request not in found]
    done = len(requests) - sum(repeats[request] for request in missing)
    progress(done)
    work = list(batches(missing, _weight, BATCH_CHARACTERS))
    for batch, answers in zip(work, in_order(extract_batch, work, jobs), strict=True):
        found.update(zip(batch, answers, strict=True))
        cache.put({questions[request]: _as_json(found[request]) for request in batch})
        done += sum(repeats[request] for request in batch)
        progress(done)
    return [found.get(request, ()) for request in requests]


def _weight(request: Request) -> int:
    return request.weight if request.typed else request.weight // UNTYPED_DISCOUNT


def _as_json(edits: Sequence[Lock]) -> str:
    return json.dumps([(edit.start, edit.end, edit.correction, edit.type) for edit in edits])
