"""A report laid out as tables, charts and marked sentences, for a terminal or a page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spanlock.edits import Edit
from spanlock.formats.para import label
from spanlock.languages import ENGLISH, Language, get_language
from spanlock.reporting.markup import Table
from spanlock.scoring.breakdowns import BREAKDOWNS, Bucket
from spanlock.scoring.causes import Cause, Effect, cause_of
from spanlock.scoring.consistency import landed
from spanlock.scoring.fixes import Fix, false_alarms, flipping, place_of
from spanlock.scoring.report import Report, Summary
from spanlock.scoring.results import CaseResult, Change, SampleResult

_ROWS = {"original": "Original", "upper": "Upper bound", "lower": "Lower bound"}
CAUSE_NAMES: dict[str, str] = {
    Cause.FLIP: "Flip",
    Cause.NEW_WORD: "New word",
    Cause.REPLACED_WORD: "Replaced word",
}
CAUSES_HELP = (
    "Flip: a correction came, went or changed on words that both sentences share. New word: the"
    " system edited words that the variant brought in. Replaced word: the variant changed a word"
    " that the system had edited. Only a flip can be an effect of context. A faulty variant, such"
    " as one with a misspelt word, counts too: read the examples."
)
FIXES_SHOWN = 10
WORDS_AROUND = 3


class Piece(NamedTuple):
    """A stretch of a sentence: `plain`, `perturbed`, `removed` or `added` by the system."""

    text: str
    kind: str


class Line(NamedTuple):
    """One output of a case, and in words how it differs from the original's."""

    label: str
    pieces: list[Piece]
    changes: list[str]
    cause: str


def figure_names(beta: float) -> dict[str, str]:
    """What people call each key of `intervals`."""
    return {
        "precision": "Precision",
        "recall": "Recall",
        "f": f"F{beta:g}",
        "upper_f": f"Upper F{beta:g}",
        "lower_f": f"Lower F{beta:g}",
        "delta_f": f"ΔF{beta:g}",
        "crs": "CRS",
        "p_crs": "P-CRS",
        "strict_crs": "Strict CRS",
        "strict_p_crs": "Strict P-CRS",
        "active_p_crs": "Active P-CRS",
    }


def tables(report: Report) -> Iterator[Table]:
    """The counts, the figures with their intervals, the subsets and the error types."""
    beta = report.settings.beta
    names = figure_names(beta)
    header = ["TP", "FP", "FN", "Precision", "Recall", names["f"]]
    rows = [[name, *_cells(counts)] for name, counts in _counts(report).items()]
    yield Table("Edits", ["", *header], rows)

    rows = [
        [f"{metric} {names[key]}".strip(), f"{value:.2f}", _interval(each.overall, key)]
        for metric, each in report.by_metric.items()
        for key, value in each.overall.scores.figures().items()
    ]
    if robustness := report.overall.scores.robustness:
        if robustness.active_p_crs is None:
            rows.append([names["active_p_crs"], "–", "–"])
        rows.append(["Active variants", _active_variants(report.overall), "–"])
    if report.gleu is not None:
        rows.append(["GLEU", f"{report.gleu:.2f}", "–"])
    yield Table("Figures", ["", "Value", "95% interval"], rows)

    if report.overall.causes:
        subsets = report.subsets if len(report.subsets) > 1 else {}
        yield causes_table({"All variants" if subsets else "Variants": report.overall, **subsets})

    if len(report.subsets) > 1:
        keys = ["f", "delta_f", "crs", "p_crs", "strict_crs", "strict_p_crs", "active_p_crs"]
        rows = []
        for name, subset in report.subsets.items():
            figures = subset.scores.figures()
            cells = [f"{figures[key]:.2f}" if key in figures else "–" for key in keys]
            rows.append([name, f"{subset.scores.cases:,}", *cells, _active_variants(subset)])
        columns = ["", "Cases", *(names[key] for key in keys), "Active variants"]
        yield Table("By subset", columns, rows)

    for metric, each in report.by_metric.items() if report.error_types else ():
        types = each.error_types.items()
        if each.maxmatch and types:
            rows = [[it, f"{n.tp:,}", f"{n.fn:,}", f"{100 * n.recall:.2f}"] for it, n in types]
            yield Table(f"{metric} recall by error type", ["", "Found", "Missed", "Recall"], rows)
        elif types:
            rows = [[name, *_cells(counts.as_dict(beta))] for name, counts in types]
            yield Table(titled("Edits by error type", metric), ["", *header], rows)


def titled(title: str, metric: str) -> str:
    """`title` with the name of the `metric`, if it has one."""
    return f"{title} ({metric})" if metric else title


def _counts(report: Report) -> dict[str, Mapping[str, Any]]:
    """By the name of its row: the counts of each metric, or of the originals and the bounds."""
    return {
        metric or name: data[key]
        for metric, each in report.by_metric.items()
        if (data := each.overall.as_dict())
        for key, name in _ROWS.items()
        if key in data
    }


def causes_table(summaries: Mapping[str, Summary]) -> Table:
    """The inconsistent variants by cause, with a column for each of `summaries`, by its heading."""
    causes = [it.causes for it in summaries.values()]
    flips = [it.flips for it in summaries.values()]

    def row(name: str, key: str, columns: Sequence[Mapping[str, int] | None]) -> list[str]:
        return [name, *(f"{counts[key]:,}" if counts else "–" for counts in columns)]

    rows = [row(name, cause, causes) for cause, name in CAUSE_NAMES.items()]
    if any(flips):
        rows[1:1] = [row(f"– {effect}", effect, flips) for effect in Effect]
    return Table("Inconsistent variants by cause", ["", *summaries], rows)


def fix_tables(report: Report, shown: int = FIXES_SHOWN) -> Iterator[Table]:
    """The first `shown` things to fix of each kind. They quote sources, but never a target."""
    language = get_language(report.settings.language)
    kinds = {
        "Corrections that flip most": flipping(report.results),
        "Words that draw false alarms": false_alarms(report.results),
    }
    for title, fixes in kinds.items():
        if rows := [_fix_row(fix, language) for fix in fixes[:shown]]:
            yield Table(title, ["Edit", "Example", "Cases", "Variants"], rows, labels=2)


def _fix_row(fix: Fix, language: Language) -> list[str]:
    original, variant = fix.result.original, fix.result.samples[fix.number]
    edit, source = place_of(fix.change, original, variant)
    around = source.split()[max(0, edit.start - WORDS_AROUND) : edit.end + WORDS_AROUND]
    steps = ", ".join(_correction(it, original.source, language) for it in variant.perturbation)
    example = (
        f"Case {fix.result.id}, {label(fix.number)} ({steps or 'the same sentence'}):"
        f" {fix.change.kind} in “{language.show(' '.join(around))}”"
    )
    return [_correction(edit, source, language), example, f"{fix.cases:,}", f"{fix.variants:,}"]


def bounds_chart(report: Report) -> dict[str, Any]:
    """The `data-chart` of precision, recall and F on the originals and at each bound."""
    names = figure_names(report.settings.beta)
    keys = ("precision", "recall", "f")
    return {
        "type": "bar",
        "labels": [names[key] for key in keys],
        "series": [
            {"name": name, "values": [counts[key] for key in keys]}
            for name, counts in _counts(report).items()
        ],
        "y": {"min": 0, "max": 100},
    }


def breakdown_table(name: str, buckets: Sequence[Bucket]) -> Table:
    """The table of the breakdown `name`, with a row for each of `buckets`."""
    rows = [
        [
            *(it.label, f"{it.variants:,}", f"{it.strict_p_crs:.2f}", f"{it.p_crs:.2f}"),
            "–" if it.active is None else f"{it.active:,}",
            "–" if it.active_p_crs is None else f"{it.active_p_crs:.2f}",
        ]
        for it in buckets
    ]
    header = ["", "Variants", "Strict P-CRS", "P-CRS", "Active", "Active P-CRS"]
    return Table(BREAKDOWNS[name], header, rows)


def breakdown_chart(buckets: Sequence[Bucket]) -> dict[str, Any]:
    """The `data-chart` of one breakdown, for `assets/charts.js`."""
    return {
        "type": "bar",
        "flat": True,
        "labels": [f"{bucket.label} ({bucket.variants:,})" for bucket in buckets],
        "series": [
            {"name": "Strict P-CRS", "values": [bucket.strict_p_crs for bucket in buckets]},
            {"name": "Active P-CRS", "values": [bucket.active_p_crs for bucket in buckets]},
        ],
        "y": {"title": "Consistent variants (%)", "min": 0, "max": 100},
    }


def lines(result: CaseResult, language: Language = ENGLISH) -> list[Line]:
    """Each output of a case, as its source with the system's edits marked."""
    return [
        Line(
            label(index),
            [Piece(language.show(text), kind) for text, kind in _pieces(sample)],
            [
                describe_change(c, result.original.source, sample.source, language)
                for c in sample.changes
            ],
            CAUSE_NAMES.get(cause_of(sample) or "", "").lower(),
        )
        for index, sample in enumerate(result.samples)
    ]


def _cells(counts: Mapping[str, float]) -> list[str]:
    whole = [f"{counts[key]:,}" for key in ("tp", "fp", "fn")]
    return whole + [f"{counts[key]:.2f}" for key in ("precision", "recall", "f")]


def _active_variants(summary: Summary) -> str:
    robustness = summary.scores.robustness
    count = robustness.active_variants if robustness else None
    return "–" if count is None else f"{count:,}"


def _interval(summary: Summary, key: str) -> str:
    bounds = summary.intervals.get(key)
    return "{:.2f} – {:.2f}".format(*bounds) if bounds else "–"


def _pieces(sample: SampleResult) -> list[Piece]:
    tokens = sample.source.split()
    kinds = ["plain"] * len(tokens)
    # What stands in the gap before each token: a correction, or the mark of perturbed words gone.
    gaps: list[list[Piece]] = [[] for _ in range(len(tokens) + 1)]
    for span in landed(sample.perturbation):
        kinds[span.start : span.end] = ["perturbed"] * (span.end - span.start)
    for edit in sample.edits:
        kinds[edit.start : edit.end] = ["removed"] * (edit.end - edit.start)
        if edit.correction:
            gaps[edit.end].append(Piece(edit.correction, "added"))
    for span in landed(sample.perturbation):
        if span.is_gap:
            gaps[span.start].append(Piece("∅", "perturbed"))
    pieces = gaps[0]
    for token, kind, after in zip(tokens, kinds, gaps[1:], strict=True):
        if pieces and pieces[-1].kind == kind:
            token = f"{pieces.pop().text} {token}"
        pieces += [Piece(token, kind), *after]
    return pieces


def describe_change(change: Change, original: str, variant: str, language: Language) -> str:
    """A correction that differs between the two sources, in words."""
    sides = [
        _correction(edit, source, language)
        for edit, source in ((change.before, original), (change.after, variant))
        if edit
    ]
    return f"{change.kind}: {', now '.join(sides)}"


def _correction(edit: Edit, source: str, language: Language) -> str:
    words = language.show(" ".join(source.split()[edit.start : edit.end]))
    text = language.show(edit.text)
    if words and text:
        return f"“{words}” → “{text}”"
    return f"delete “{words}”" if words else f"insert “{text}”"
