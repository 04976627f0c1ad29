"""A leaderboard as CSV, Markdown or LaTeX. What people typed stays text in each."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.text import slugify

from spanlock.files.spreadsheets import Cell, write_csv
from spanlock.files.text import tidy
from spanlock.reporting.markup import latex_text, markdown_row, markdown_text
from spanlock_server.evaluation.ranking import FIGURES, Row, Standings
from spanlock_server.evaluation.splits import TEST

OUTDATED = "Submissions marked “outdated” have another signature, and do not compare with the rest."

_ENDS = ("", "_low", "_high")
_COLUMNS = [*FIGURES.values(), "Active variants"]


class Format(NamedTuple):
    name: str
    media_type: str
    write: Callable[[Standings], bytes]


def _csv(standings: Standings) -> bytes:
    header = ["rank", "name", "family"]
    # Active P-CRS comes last, since scripts may read the other columns by position.
    *names, last = FIGURES
    header += [f"{name}{end}" for name in names for end in _ENDS]
    header += ["is_baseline", "description", "link", "signature", "release", "subset"]
    header += [*(f"{last}{end}" for end in _ENDS), "active_variants", "split"]
    rows: list[list[Cell]] = [[*header]]
    for row in standings.rows:
        entry = row.submission
        cells: list[Cell] = [row.rank or "", entry.name, entry.family]
        cells += (cell for name in names for cell in _with_interval(row, name))
        is_baseline = str(entry.is_baseline).lower()
        cells += [is_baseline, entry.description, entry.link, row.scores["signature"]]
        cells += [str(standings.release), standings.subset, *_with_interval(row, last)]
        rows.append(
            [*cells, "" if row.active_variants is None else row.active_variants, standings.split]
        )
    return b"".join(write_csv(rows))


def _with_interval(row: Row, name: str) -> list[Cell]:
    figures = row.figure(name), *(row.interval(name) or (None, None))
    return ["" if value is None else Decimal(_number(value)) for value in figures]


def _markdown(standings: Standings) -> bytes:
    header, *rows = (markdown_row(map(markdown_text, cells)) for cells in _table(standings))
    rule = "|--:|---|---|" + "--:|" * len(_COLUMNS)
    scope = markdown_text(_scope(standings))
    signature = f"Signature: `{standings.signature}`"
    return _text(header, rule, *rows, "", scope, signature, *_notes(standings))


def _latex(standings: Standings) -> bytes:
    header, *rows = (" & ".join(map(latex_text, cells)) + r" \\" for cells in _table(standings))
    return _text(
        r"% Needs \usepackage{booktabs}",
        f"% {_scope(standings)}",
        *(f"% {line}" for line in (f"Signature: {standings.signature}", *_notes(standings))),
        rf"\begin{{tabular}}{{rll{'r' * len(_COLUMNS)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
    )


def file_stem(standings: Standings) -> str:
    stem = f"leaderboard-{standings.release.pk}"
    if standings.split not in ("", TEST):
        stem += f"-{slugify(standings.split) or 'split'}"
    return f"{stem}-{slugify(standings.subset) or 'subset'}" if standings.subset else stem


def _scope(standings: Standings) -> str:
    part = f"Subset: {standings.subset}" if standings.subset else "All subsets"
    split = f"Split: {standings.split}. " if standings.split else ""
    return tidy(f"Release: {standings.release}. {split}{part}.")


def _table(standings: Standings) -> Iterator[list[str]]:
    yield ["Rank", "Name", "Family", *_COLUMNS]
    for row in standings.rows:
        figures = [_number(row.figure(name)) for name in FIGURES]
        figures.append("" if row.active_variants is None else str(row.active_variants))
        yield [_rank(row), tidy(row.submission.name), tidy(row.submission.family), *figures]


def _rank(row: Row) -> str:
    return "outdated" if row.is_outdated else str(row.rank or "")


def _notes(standings: Standings) -> list[str]:
    return [OUTDATED] if any(row.is_outdated for row in standings.rows) else []


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _text(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


FORMATS = {
    "csv": Format("CSV", "text/csv", _csv),
    "md": Format("Markdown", "text/markdown", _markdown),
    "tex": Format("LaTeX", "text/x-tex", _latex),
}
