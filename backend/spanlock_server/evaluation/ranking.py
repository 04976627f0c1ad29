"""The rows of a leaderboard, ranked and sorted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spanlock.reporting.display import figure_meanings, figure_names
from spanlock.scoring import Settings
from spanlock.scoring.causes import Cause
from spanlock.scoring.provenance import caveat
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import selectors, splits
from spanlock_server.evaluation.models import Submission
from spanlock_server.projects.models import Member
from spanlock_server.releases.models import Release

FIGURES = figure_names(Settings().beta)
MEANINGS = figure_meanings(Settings().beta)
# A submission must be right to rise, and right in every context. Stability alone earns nothing.
RANKED_BY = ("lower_f", "f")
LOWER_IS_BETTER = {"delta_f"}


@dataclass(frozen=True, slots=True)
class Row:
    """A submission. `summary` is the part of `scores` for the chosen subset, or all of it."""

    submission: Submission
    scores: Mapping[str, Any]
    summary: Mapping[str, Any]
    is_outdated: bool
    rank: int | None = None

    def figure(self, name: str) -> float | None:
        """None for stability where no case has a variant, and for active P-CRS with no edit."""
        return figure(self.summary, name)

    @property
    def active_variants(self) -> int | None:
        return self.summary.get("active_variants")

    @property
    def causes(self) -> list[int | None]:
        """A count for each `Cause`. An earlier version's score has none till it is upgraded."""
        return [self.summary.get("causes", {}).get(cause) for cause in Cause]

    def interval(self, name: str) -> Sequence[float] | None:
        bounds: Sequence[float] | None = self.summary["intervals"].get(name)
        return bounds


@dataclass(frozen=True, slots=True)
class Standings:
    """`signature` is that of the latest score. Only rows that share it are ranked."""

    release: Release
    split: str
    subset: str
    signature: str
    subsets: Sequence[str]
    rows: Sequence[Row]

    @property
    def notes(self) -> list[str]:
        return variant_notes(row.scores for row in self.rows)


def meanings(names: Iterable[str]) -> dict[str, str]:
    """What each of these keys of `FIGURES` measures, by its label."""
    return {FIGURES[name]: MEANINGS[name] for name in names}


def variant_notes(scores: Iterable[Mapping[str, Any] | None]) -> list[str]:
    """What scores on the same cases say of synthetic or unreviewed variants, once."""
    note = caveat(note for it in scores if it for note in it["warnings"])
    return [note] if note else []


def figure(summary: Mapping[str, Any], name: str) -> float | None:
    """One of `FIGURES`, from scores in the scorer's JSON."""
    match name:
        case "precision" | "recall" | "f":
            value = summary["original"][name]
        case "upper_f" | "lower_f":
            value = summary.get(name.removesuffix("_f"), {}).get("f")
        case _:
            value = summary.get(name)
    return None if value is None else float(value)


def standings(
    viewer: Member | None, release: Release, *, split: str = "", subset: str = "", sort: str = ""
) -> Standings:
    """The published submissions as `viewer` may see them, ranked on `subset` or on all cases.

    Where the release has a test split, those are its cases, unless `split` names another.
    `sort`, one of `FIGURES`, moves rows and changes no rank.
    """
    if sort and sort not in FIGURES:
        raise RefusedError("invalid", f"Sort by one of: {', '.join(FIGURES)}.", attr="sort")
    entries = release.submissions.filter(selectors.PUBLISHED).order_by("scored_at", "pk")
    split = splits.chosen(release, split)
    scored = [(entry, it) for entry in entries if (it := selectors.scores(viewer, entry, split))]
    if not scored:
        return Standings(release, split, subset, "", [], [])
    latest = scored[-1][1]
    if subset and subset not in latest["subsets"]:
        raise RefusedError(
            "invalid", "This leaderboard has no subset with that name.", attr="subset"
        )
    rows = [
        Row(
            entry,
            scores,
            scores["subsets"][subset] if subset else scores,
            is_outdated=scores["signature"] != latest["signature"],
        )
        for entry, scores in scored
    ]
    rows = _ranked(rows)
    if sort:
        sign = 1 if sort in LOWER_IS_BETTER else -1
        rows.sort(key=lambda row: (row.is_outdated, sign * (row.figure(sort) or 0)))
    return Standings(release, split, subset, latest["signature"], sorted(latest["subsets"]), rows)


def _ranked(rows: Sequence[Row]) -> list[Row]:
    """Equal submissions share a rank. The baseline and outdated ones get none, and come last."""

    def merit(row: Row) -> list[float]:
        return [-(row.figure(name) or 0) for name in RANKED_BY]

    def place(row: Row) -> tuple[bool, bool, list[float], int]:
        return row.is_outdated, row.submission.is_baseline, merit(row), row.submission.pk

    ranked: list[Row] = []
    for number, row in enumerate(sorted(rows, key=place), 1):
        if not (row.is_outdated or row.submission.is_baseline):
            is_tied = bool(ranked) and merit(ranked[-1]) == merit(row)
            row = replace(row, rank=ranked[-1].rank if is_tied else number)
        ranked.append(row)
    return ranked
