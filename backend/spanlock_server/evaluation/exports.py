"""A leaderboard as CSV, Markdown or LaTeX. What people typed stays text in each."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.text import slugify

from spanlock.files.text import tidy
from spanlock.reporting.display import CAUSE_NAMES
from spanlock.reporting.markup import (
    Table,
    csv_table,
    latex_table,
    markdown_table,
    markdown_text,
    rounded,
)
from spanlock_server.evaluation.ranking import FIGURES, Row, Standings
from spanlock_server.evaluation.splits import TEST

OUTDATED = (
    "Submissions marked “outdated” were scored with a different signature, so they cannot be"
    " compared with the others."
)

_ENDS = ("", "_low", "_high")


class Format(NamedTuple):
    name: str
    media_type: str
    write: Callable[[Standings], bytes]


def _csv(standings: Standings) -> bytes:
    header = ["rank", "name", "family"]
    # Active P-CRS comes late, since scripts may read the other columns by position.
    *names, last = FIGURES
    header += [f"{name}{end}" for name in names for end in _ENDS]
    header += ["is_baseline", "description", "link", "signature", "release", "subset"]
    header += [*(f"{last}{end}" for end in _ENDS), "active_variants", "split", *CAUSE_NAMES, "note"]
    rows, note = [], " ".join(standings.notes)
    for row in standings.rows:
        entry = row.submission
        cells: list[object] = [row.rank or None, entry.name, entry.family]
        cells += (cell for name in names for cell in _with_interval(row, name))
        is_baseline = str(entry.is_baseline).lower()
        cells += [is_baseline, entry.description, entry.link, row.scores["signature"]]
        cells += [str(standings.release), standings.subset, *_with_interval(row, last)]
        rows.append([*cells, row.active_variants, standings.split, *row.causes, note])
    return csv_table(Table("Leaderboard", header, rows))


def _with_interval(row: Row, name: str) -> list[object]:
    return list(map(rounded, (row.figure(name), *(row.interval(name) or (None, None)))))


def _markdown(standings: Standings) -> bytes:
    scope = markdown_text(_scope(standings))
    signature = f"Signature: `{standings.signature}`"
    return _text(markdown_table(_table(standings)), "", scope, signature, *_notes(standings))


def _latex(standings: Standings) -> bytes:
    comments = (_scope(standings), f"Signature: {standings.signature}", *_notes(standings))
    return _text(
        r"% Needs \usepackage{booktabs}",
        *(f"% {line}" for line in comments),
        latex_table(_table(standings)),
    )


def file_stem(standings: Standings) -> str:
    """The name of an exported leaderboard, without its extension."""
    stem = f"leaderboard-{standings.release.pk}"
    if standings.split not in ("", TEST):
        stem += f"-{slugify(standings.split) or 'split'}"
    return f"{stem}-{slugify(standings.subset) or 'subset'}" if standings.subset else stem


def _scope(standings: Standings) -> str:
    part = f"Subset: {standings.subset}" if standings.subset else "All subsets"
    split = f"Split: {standings.split}. " if standings.split else ""
    return tidy(f"Release: {standings.release}. {split}{part}.")


def _table(standings: Standings) -> Table:
    rows = [
        [
            *(_rank(row), tidy(row.submission.name), tidy(row.submission.family)),
            *(rounded(row.figure(name)) for name in FIGURES),
            row.active_variants,
            *row.causes,
        ]
        for row in standings.rows
    ]
    header = ["Rank", "Name", "Family", *FIGURES.values(), "Active variants", *CAUSE_NAMES.values()]
    return Table("Leaderboard", header, rows, labels=3)


def _rank(row: Row) -> str:
    return "outdated" if row.is_outdated else str(row.rank or "")


def _notes(standings: Standings) -> list[str]:
    outdated = [OUTDATED] if any(row.is_outdated for row in standings.rows) else []
    return [*standings.notes, *outdated]


def _text(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


FORMATS = {
    "csv": Format("CSV", "text/csv", _csv),
    "md": Format("Markdown", "text/markdown", _markdown),
    "tex": Format("LaTeX", "text/x-tex", _latex),
}
