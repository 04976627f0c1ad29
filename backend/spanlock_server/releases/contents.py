"""What a release holds, counted once as it is frozen."""

from collections import defaultdict
from typing import Any

from spanlock.cases import Case
from spanlock.errors import InputError
from spanlock.files.workbooks import MAX_ROWS
from spanlock.files.xlsx import is_too_long
from spanlock.formats import m2
from spanlock.formats.corpus import rows
from spanlock.formats.release.statistics import Statistics

_TOO_LARGE = (
    "The release has too many rows, or too long a cell, for an Excel workbook. Download the CSV"
    " instead."
)


class Contents:
    """Takes each case. It also finds the files that can't be made, so no download fails halfway."""

    def __init__(self) -> None:
        self._subsets: defaultdict[str, Statistics] = defaultdict(Statistics)
        self._unavailable: dict[str, str] = {}
        self._rows = 1

    def add(self, case: Case, line: str) -> None:
        self._subsets[case.subset].add(case)
        self._rows += len(case.samples)
        cells = (cell for row in rows.rows_of(case) for cell in row)
        if self._rows > MAX_ROWS or (is_too_long(line) and any(map(is_too_long, cells))):
            self._unavailable["cases.xlsx"] = _TOO_LARGE
        for index, (sample, locks) in enumerate(
            zip(case.samples, m2.known_locks(case), strict=True)
        ):
            if why := _why_no_m2(sample.source, locks):
                for name in ["input.m2"] if index else ["input.m2", "originals.m2"]:
                    self._unavailable.setdefault(name, why)

    def to_json(self) -> dict[str, Any]:
        total = sum(self._subsets.values(), Statistics())
        return {
            "variants": total.variants,
            "subsets": [
                {
                    "name": name,
                    "cases": counts.cases,
                    "variants": counts.variants,
                    "splits": [
                        {"name": split, "cases": count}
                        for split, count in sorted(counts.splits.items(), key=_split_order)
                        if split
                    ],
                }
                for name, counts in self._subsets.items()
            ],
            "origins": total.origins,
            "approvals": total.approvals,
            "unavailable": self._unavailable,
            **({"references": max(total.references)} if total.has_references else {}),
            **({"approvers": total.approvers, "against": total.against} if total.has_names else {}),
        }


def _split_order(item: tuple[str, int]) -> tuple[bool, str]:
    return item[0] != "train", item[0]


def _why_no_m2(source: str, locks: Any) -> str:
    if locks is None:
        return (
            "Some variants do not keep their original's errors, so ERRANT must find their edits."
            " To create this file, run: spanlock convert cases.jsonl input.m2"
        )
    try:
        m2.format_block(source, locks)
    except InputError as error:
        return str(error)
    return ""
