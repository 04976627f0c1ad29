"""The dashboard's figures as plain tables, from which its charts and CSV files are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from spanlock.agreement import Agreement
from spanlock.files.spreadsheets import Cell
from spanlock.reporting.display import bucket_name
from spanlock_server.web.error_types import error_type
from spanlock_server.workflow.models import Stage
from spanlock_server.workflow.selectors.dashboard import Dashboard

MIX = {
    "action": "Kind of edit",
    "part_of_speech": "Part of speech",
    "distance": "Distance to the nearest error, in words",
    "frequency": "How common the new word is",
}


@dataclass(frozen=True, slots=True)
class Table:
    """`label` words the first column for a chart. A CSV file keeps the stored codes."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    flat: bool = False
    label: Callable[[Any], str] = str

    @property
    def chart(self) -> dict[str, Any]:
        """Bars of the second column, by the first."""
        return {
            "type": "bar",
            "flat": self.flat,
            "labels": [self.label(row[0]) for row in self.rows],
            "series": [{"name": self.columns[1], "values": [row[1] for row in self.rows]}],
        }

    @property
    def has_figures(self) -> bool:
        return any(row[1] for row in self.rows)

    @property
    def in_words(self) -> str:
        bars = (f"{self.label(row[0])} {row[1]}" for row in self.rows if row[1])
        return f"{self.title}: {', '.join(bars)}"

    def cells(self) -> list[list[Cell]]:
        return [[_cell(value) for value in row] for row in [self.columns, *self.rows]]


def tables(board: Dashboard) -> dict[str, Table]:
    stages = [(Stage(stage).label, count) for stage, count in board.progress.stages.items()]
    rounds = [
        (f"Round {number}", round(100 * (share.rate or 0), 1), share.part, share.whole)
        for number, share in board.rounds.items()
    ]
    alphas = [(question, *_agreement(alpha)) for question, alpha in board.agreement.items()]
    kappas = [
        (*pair.reviewers, question, *_agreement(getattr(pair, question)))
        for pair in board.pairs
        for question in board.agreement
    ]
    people = [
        (
            *(record.member, record.member.pseudonym),
            *(record.annotations, record.reviews, record.adjudications, record.seconds),
            *(record.acceptance.rate, record.acceptance.whole, record.gold.rate, record.gold.whole),
            *(record.caught.rate, record.caught.whole, record.passed.rate, record.passed.whole),
        )
        for record in board.people
    ]
    about = ["raw agreement", "variants", "why undefined"]
    found = [
        Table("stages", "Cases by stage", ["stage", "cases"], stages, flat=True),
        Table(
            "pace",
            "Cases completed per day",
            ["day", "cases"],
            list(board.progress.completed_by_day.items()),
        ),
        Table(
            "rounds",
            "Variants accepted per round (%)",
            ["round", "% accepted", "accepted", "decided"],
            rounds,
        ),
        Table("agreement", "Agreement between reviewers", ["question", "alpha", *about], alphas),
        Table(
            "pairs",
            "Agreement of each pair of reviewers",
            ["reviewer", "with", "question", "kappa", *about],
            kappas,
        ),
        Table(
            "people",
            "People",
            [
                *("name", "pseudonym", "annotations", "reviews", "adjudications", "active seconds"),
                *("acceptance", "variants decided", "gold accuracy", "gold variants"),
                *("bad variants caught", "bad variants", "good variants passed", "good variants"),
            ],
            people,
        ),
        Table(
            "errors",
            "Cases by error type",
            ["type", "cases"],
            [*board.error_types.items()],
            label=error_type,
        ),
        *(
            Table(
                trait,
                title,
                [trait, "edits"],
                list(board.mix[trait].items()),
                label=partial(bucket_name, trait),
            )
            for trait, title in MIX.items()
        ),
    ]
    return {table.name: table for table in found}


def _agreement(value: Agreement) -> tuple[float | None, float | None, int, str]:
    return value.coefficient, value.raw, value.variants, value.undefined


def _cell(value: object) -> Cell:
    if value is None:
        return ""
    if isinstance(value, float):
        value = round(value, 4)
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value)
