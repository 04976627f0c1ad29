"""Which cases of a release a figure, or a file of predictions, is about.

A release with a test split is scored one split at a time, and never as a whole. Any other release
is scored as a whole, which has the empty name here.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import inf

from spanlock.cases import Case
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats.jsonl import from_json
from spanlock.formats.predictions.reading import Predictions, read_predictions
from spanlock_server.errors import RefusedError
from spanlock_server.releases import selectors
from spanlock_server.releases.models import Release

TEST = "test"
_MISCOUNTS = ("wrong_count", "missing_ids", "unknown_ids")


def sizes(release: Release) -> dict[str, int]:
    """The number of cases in each split, test first. Empty if there is no test split."""
    counts: Counter[str] = Counter()
    for subset in release.contents.get("subsets", ()):
        counts.update({split["name"]: split["cases"] for split in subset["splits"]})
    return {TEST: counts[TEST], **dict(sorted(counts.items()))} if TEST in counts else {}


def chosen(release: Release, asked: str = "") -> str:
    """The split that was asked for, or else the one that the release ranks on."""
    names = sizes(release)
    if asked and asked not in names:
        raise RefusedError("invalid", "This leaderboard has no split with that name.", attr="split")
    return asked or (TEST if names else "")


def cases(release: Release, split: str) -> dict[int, Case]:
    """Its cases by their place in the whole release, which is the id of one that has none."""
    return _numbered(release, split, selectors.cases(release, split=split or None))


def _numbered(release: Release, split: str, cases: Iterator[Case]) -> dict[int, Case]:
    numbers = selectors.frozen(release, split=split or None).values_list("number", flat=True)
    found = zip(numbers, cases, strict=True)
    return {number: case if case.id else replace(case, id=str(number)) for number, case in found}


def _texts(release: Release, split: str) -> Iterator[Case]:
    """Its cases without what only scoring needs, which takes most of the time to read."""
    for record in selectors.records(release, split=split or None):
        for variant in record["variants"]:
            variant.update(perturbation=None, provenance=None)
        yield from_json(record)


def read(
    file: InputFile, release: Release, column: str | None, use_targets: bool
) -> tuple[str, Predictions]:
    """What the file answers, which is the test split or the whole release, and its predictions."""
    errors, sentences = [], []
    for split in ("", TEST) if sizes(release) else ("",):
        wanted = list(_numbered(release, split, _texts(release, split)).values())
        try:
            return split, read_predictions(file, wanted, column=column, use_targets=use_targets)
        except InputError as error:
            errors.append(error)
            sentences.append(sum(len(case.samples) for case in wanted))
    first, *others = max(reversed(errors), key=_fit).problems
    if len(errors) > 1 and first.code in (*_MISCOUNTS, "unlike_sources"):
        choice = (
            f"Give predictions for the test split of all subsets ({sentences[1]:,} sentences), or"
            f" for the whole release ({sentences[0]:,})."
        )
        is_neither = (first.code, first.line) == ("wrong_count", 1)
        cause = "This file matches neither of them." if is_neither else first.detail
        first = replace(first, detail=f"{choice} {cause}")
    raise InputError(first, *others)


def _fit(error: InputError) -> tuple[bool, float]:
    """How well a refused file fits the cases that it was read for: how late it first goes wrong."""
    problem = error.problems[0]
    line = inf if problem.code == "missing_ids" else problem.line or 0
    return problem.code not in _MISCOUNTS, line
