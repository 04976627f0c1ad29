"""The edits of one batch of pairs: the piece of work that a process is given."""

from collections.abc import Sequence
from typing import NamedTuple

from spanlock.extraction.pipeline import shared_parser
from spanlock.extraction.tagless import edits_without_tags
from spanlock.locks import UNCORRECTED, Lock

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


def extract_batch(requests: Sequence[Request]) -> list[tuple[Lock, ...]]:
    found = {request: _without_parse(request) for request in requests}
    if hard := [request for request, edits in found.items() if edits is None]:
        texts = list(dict.fromkeys(text for r in hard for text in (r.source, r.target)))
        with shared_parser() as parser:
            from spanlock.extraction.tagged import typed_edits  # noqa: PLC0415 - imports spaCy

            docs = dict(zip(texts, parser.parse([text.split() for text in texts]), strict=True))
            for request in hard:
                edits = typed_edits(docs[request.source], docs[request.target])
                found[request] = edits if request.typed else tuple(map(_untyped, edits))
    return [found[request] or () for request in requests]


def _without_parse(request: Request) -> tuple[Lock, ...] | None:
    source, target = request.source.split(), request.target.split()
    if source == target:
        return ()
    return None if request.typed else edits_without_tags(source, target)


def _untyped(edit: Lock) -> Lock:
    return edit if edit.type == UNCORRECTED else Lock(edit.start, edit.end, edit.correction, "")
