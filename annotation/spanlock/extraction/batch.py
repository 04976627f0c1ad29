"""The edits of one batch of pairs: the piece of work that a process is given."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from spanlock.extraction.pipeline import shared_parser
from spanlock.extraction.tagless import edits_without_tags
from spanlock.locks import Lock

if TYPE_CHECKING:
    from spanlock.extraction.cache import Cache

# About 12,000 tokens. Larger batches parse no faster, and take more memory.
BATCH_CHARACTERS = 60_000


class Request(NamedTuple):
    """A pair to extract. Unless `typed`, types are left empty, which often saves a parse."""

    source: str
    target: str
    typed: bool

    @property
    def weight(self) -> int:
        return len(self.source) + len(self.target) + 10


def extract_batch(
    requests: Sequence[Request], cache: "Cache | None" = None
) -> list[tuple[Lock, ...]]:
    """The edits of each pair in `requests`, in order. The `cache` keeps the sources' tags."""
    found = {request: _without_parse(request) for request in requests}
    if hard := [request for request, edits in found.items() if edits is None]:
        found.update(zip(hard, _with_parse(hard, cache), strict=True))
    return [found[request] or () for request in requests]


def _with_parse(requests: Sequence[Request], cache: "Cache | None") -> list[tuple[Lock, ...]]:
    sources = {request.source for request in requests}
    known = cache.get(sources) if cache else {}
    tokens = {text: text.split() for r in requests for text in (r.source, r.target)}
    typed = {text for r in requests if r.typed for text in (r.source, r.target)}
    new = [text for text in tokens if text in typed or text not in known]
    with shared_parser() as parser:
        from spanlock.extraction.tagged import edits_with_tags  # noqa: PLC0415 - imports spaCy
        from spanlock.extraction.words import tags_of, words_of  # noqa: PLC0415

        docs = dict(zip(new, parser.parse([tokens[text] for text in new]), strict=True))
        tags = {text: tags_of(doc) for text, doc in docs.items()} | known
        words = {text: words_of(tokens[text], tags[text]) for text in tokens}
        found = [
            tuple(
                edits_with_tags(
                    words[old], words[new], (docs[old], docs[new]) if is_typed else None
                )
            )
            for old, new, is_typed in requests
        ]
    if cache:
        cache.put({source: tags[source] for source in sources - known.keys()})
    return found


def _without_parse(request: Request) -> tuple[Lock, ...] | None:
    source, target = request.source.split(), request.target.split()
    if source == target:
        return ()
    return None if request.typed else edits_without_tags(source, target)
