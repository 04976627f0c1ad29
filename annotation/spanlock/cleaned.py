"""A benchmark less some of its variants, whose cases remember where they stood in the whole one.

A case keeps that in its `extra`, which every format of cases stores. It holds no text. Each case
has its own record, so any part of a cleaned benchmark, in any order, still finds its predictions.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from zlib import crc32

from spanlock.cases import Case

KEY = "cleaned"

_MOST_LINES = 5_000_000


@dataclass(frozen=True, slots=True)
class Places:
    """Where a case's samples stood before it was cleaned.

    `numbers` are 0 for the original, 3 for the variant A3, and so on. `lines` are their places,
    from 0, in each `input.txt` that held the case, under that file's number of lines.
    """

    numbers: Sequence[int]
    lines: Mapping[int, Sequence[int]]


def without_variants(cases: Sequence[Case], kept: Sequence[Sequence[bool]]) -> list[Case]:
    """`cases` with only the variants that are true in `kept`. A case with none left is dropped.

    A case without an id gets its number from 1, by which predictions already name it.
    """
    if all(map(all, kept)):
        return list(cases)
    found = []
    for number, (case, flags, lines) in enumerate(zip(cases, kept, _lines(cases), strict=True), 1):
        if not any(flags):
            continue
        before, stays = places(case), (True, *flags)
        record = {
            "numbers": list(compress(before.numbers, stays)),
            "lines": {n: list(compress(it, stays)) for n, it in {**before.lines, **lines}.items()},
        }
        less = replace(case, variants=tuple(compress(case.variants, flags)))
        stored = json.dumps({**record, "checksum": _checksum(less)}, separators=(",", ":"))
        found.append(replace(less, id=case.id or str(number), extra={**case.extra, KEY: stored}))
    return found


def places(case: Case) -> Places:
    """Those of a case that was never cleaned, or has other variants by now, have no `lines`."""
    if KEY in case.extra:
        try:
            return _stored_places(case)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            pass  # A corpus may have a column of its own by that name.
    return Places(range(len(case.samples)), {})


def lines_before(cases: Sequence[Case]) -> dict[int, list[int]]:
    """As `Places.lines`, for all samples of `cases`: only the files that held every one of them."""
    each = [places(case).lines for case in cases]
    totals = [total for total in (each[0] if each else ()) if all(total in it for it in each)]
    found = {total: [line for lines in each for line in lines[total]] for total in totals}
    # Two subsets may be of one size.
    return {total: lines for total, lines in found.items() if len(set(lines)) == len(lines)}


def _stored_places(case: Case) -> Places:
    record = json.loads(case.extra[KEY])
    numbers = list(map(int, record["numbers"]))
    lines = {int(total): list(map(int, its)) for total, its in record["lines"].items()}
    fits = {len(numbers), *map(len, lines.values())} == {len(case.samples)}
    is_in_range = all(0 <= it < total <= _MOST_LINES for total in lines for it in lines[total])
    if not (fits and is_in_range and record["checksum"] == _checksum(case)):
        raise ValueError("The record is not of these variants.")
    return Places(numbers, lines)


def _lines(cases: Sequence[Case]) -> Iterator[dict[int, range]]:
    """Each case's lines in the `input.txt` of the benchmark, of its subset and of its split."""
    totals: Counter[object] = Counter()
    starts: list[dict[object, int]] = []
    for case in cases:
        parts = [(subset, split) for subset in (None, case.subset) for split in (None, case.split)]
        starts.append({part: totals[part] for part in parts})
        totals.update(dict.fromkeys(parts, len(case.samples)))
    for case, its in zip(cases, starts, strict=True):
        yield {totals[part]: range(start, start + len(case.samples)) for part, start in its.items()}


def _checksum(case: Case) -> int:
    """Of the sources, however they are spaced."""
    return crc32("\n".join(sample.source.replace(" ", "") for sample in case.samples).encode())
