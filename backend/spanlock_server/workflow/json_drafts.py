"""Up to 0.2.0, a case held its drafts as JSON, in `seed` and `spares`.

A released migration and the restore of an export both read them here. Do not change the result.
"""

from typing import Any

Json = dict[str, Any]


def converted(
    seed: list[Json] | None, spares: list[Json] | None, round_id: int | None
) -> tuple[bool, list[Json]]:
    """The case's `has_drafts`, and the fields of each `Draft`.

    A case for which the writer gave nothing had an empty list of spares. It is now undrafted.
    """
    placed = [*enumerate(seed or ()), *((None, spare) for spare in spares or ())]
    drafts = [{**item, "slot": slot} for slot, item in placed if item["edits"] or item["reason"]]
    has_used_all = spares is not None and round_id is not None
    return bool(drafts) or has_used_all, drafts
