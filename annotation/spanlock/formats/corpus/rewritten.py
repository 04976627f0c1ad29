"""Tables with variants as plain sentences: a column for each, a list in one, or a row for each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from spanlock.files.tables import column_key
from spanlock.files.text import tidy
from spanlock.formats.corpus.cells import as_list
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.plain_variants import derived
from spanlock.languages import get_language

_NAME = re.compile(r"(?:variant|rewrite|rewritten|perturbed)(?:source|src|sentence|text)?s?\d*")


def columns_among(
    columns: Sequence[str], records: Sequence[Mapping[str, object]], source: str
) -> list[str]:
    """Those named like `variant 1` or `rewrite`, unless they hold only labels such as `en-GB`."""
    named = [name for name in columns if _NAME.fullmatch(column_key(name))]
    cells = ((str(it.get(name) or ""), str(it.get(source))) for it in records for name in named)
    return named if any(len(cell) > max(len(text) / 2, 8) for cell, text in cells) else []


def gathered(sentences: Iterable[Sentence], columns: Sequence[str]) -> Iterator[Sentence]:
    """`sentences` with these `columns` as their `rewrites`. Rows of one original become one."""
    for _, alike in groupby(sentences, key=lambda it: (it.source, it.targets)):
        rows = list(alike)
        cells = (row.extra.get(name, "") for row in rows for name in columns)
        texts = (text for cell in cells for text in as_list(cell) or cell.splitlines())
        extra = {name: value for name, value in rows[0].extra.items() if name not in columns}
        rewrites = tuple(filter(None, (tidy(text) for text in texts if isinstance(text, str))))
        yield replace(rows[0], extra=extra, rewrites=rewrites)


def with_variants(sentence: Sentence) -> Sentence:
    """A tokenised `sentence` with its locks, and a variant for each of its `rewrites`."""
    (locked,) = with_locks([sentence])
    language = get_language(sentence.language)
    variants = (derived(locked, locked.locks or (), text, language) for text in sentence.rewrites)
    return replace(locked, variants=tuple(variants), rewrites=())
