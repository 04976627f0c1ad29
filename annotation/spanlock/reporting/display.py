"""A report laid out as tables, charts and marked sentences, for a terminal or a page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spanlock.edits import Edit
from spanlock.formats.para import label
from spanlock.languages import ENGLISH, Language, get_language
from spanlock.messages import _
from spanlock.reporting.markup import Table
from spanlock.scoring.breakdowns import BREAKDOWNS, Bucket
from spanlock.scoring.causes import Cause, Effect, cause_of
from spanlock.scoring.consistency import landed
from spanlock.scoring.fixes import Fix, false_alarms, flipping, place_of
from spanlock.scoring.report import Report, Summary
from spanlock.scoring.resampling import Difference
from spanlock.scoring.results import CaseResult, Change, SampleResult

_ROWS = {"original": "Original", "upper": "Upper bound", "lower": "Lower bound"}
CAUSE_NAMES: dict[str, str] = {
    Cause.FLIP: "Flip",
    Cause.NEW_WORD: "New word",
    Cause.REPLACED_WORD: "Replaced word",
}
CAUSES_HELP = (
    "Flip: a correction appeared, vanished or changed on words that the original and the variant"
    " share. New word: the system edited words that only the variant has. Replaced word: the"
    " variant replaced a word that the system had edited in the original. Only a flip can be an"
    " effect of context. Faulty variants, such as one with a misspelt word, are counted too, so"
    " read the examples."
)
INTRODUCTION = (
    "Each case is an original sentence and its variants, which have the same errors in slightly"
    " different contexts. A variant is consistent if the system corrects it in the same way as the"
    " original. All figures go from 0 to 100. A system that changes nothing is consistent too, so"
    " always read stability together with the F-score."
)
BREAKDOWNS_HELP = (
    "The bars show the percentage of consistent variants in each group. The number in brackets is"
    " the size of the group: results for small groups are uncertain. Active P-CRS counts only the"
    " variants where the system edits the variant or its original."
)
# Quality on the originals and at worst, then stability by case and by variant.
MAIN_FIGURES = ("f", "lower_f", "strict_crs", "active_p_crs")
_COUNTS_HELP = "TP: correct edits. FP: wrong edits. FN: errors that were not corrected."
_BOUNDS_HELP = (
    "The upper bound uses the system's best sentence in each case, and the lower bound its worst."
)
_FLIPS_HELP = "A flip is harmful if it makes the correction worse, and helpful if it improves it."
_TYPES_HELP = (
    "In ERRANT's error types, M: means that something is missing, R: that it must be replaced, and"
    " U: that it is unnecessary."
)
_FIXES_HELP = (
    "Each example gives the case and the variant, then in brackets how that variant differs from"
    " the original, and then what happened to the system's edit."
)
# ERRANT's categories. The server shows them to annotators, so they are marked for translation.
CATEGORIES = {
    "ADJ": _("adjective"),
    "ADJ:FORM": _("adjective form"),
    "ADV": _("adverb"),
    "CONJ": _("conjunction"),
    "CONTR": _("contraction"),
    "DET": _("article or determiner"),
    "MORPH": _("word form"),
    "NOUN": _("noun"),
    "NOUN:INFL": _("plural form"),
    "NOUN:NUM": _("singular or plural"),
    "NOUN:POSS": _("possessive"),
    "ORTH": _("capitals or spaces"),
    "OTHER": _("wording"),
    "PART": _("particle"),
    "PREP": _("preposition"),
    "PRON": _("pronoun"),
    "PUNCT": _("punctuation"),
    "SPELL": _("spelling"),
    "VERB": _("verb"),
    "VERB:FORM": _("verb form"),
    "VERB:INFL": _("verb ending"),
    "VERB:SVA": _("subject–verb agreement"),
    "VERB:TENSE": _("verb tense"),
    "WO": _("word order"),
}
# With those of spaCy's parts of speech that are not among them.
_TAGS = {
    **CATEGORIES,
    "ADP": "preposition",
    "AUX": "helping verb",
    "CCONJ": "coordinating conjunction",
    "INTJ": "interjection",
    "NUM": "number",
    "PROPN": "name",
    "SCONJ": "subordinating conjunction",
    "SYM": "symbol",
    "X": "other",
}
FIXES_SHOWN = 10
WORDS_AROUND = 3

# Gives the name to show for an error type's code.
TypeNamer = Callable[[str], str]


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


def figure_meanings(beta: float) -> dict[str, str]:
    """What each key of `figure_names` measures, for someone who has not read the manual."""
    f = f"F{beta:g}"
    return {
        "precision": "The percentage of the system's edits that are correct.",
        "recall": "The percentage of the errors that the system corrects.",
        "f": "How well the system corrects the originals. It combines precision and recall.",
        "upper_f": f"{f} when only the system's best sentence in each case counts.",
        "lower_f": f"{f} when only the system's worst sentence in each case counts.",
        "delta_f": f"Upper {f} minus Lower {f}. Smaller is better.",
        "crs": (
            "Context robustness score: the percentage of cases in which all sentences get the same"
            " numbers of correct, wrong and missed edits."
        ),
        "p_crs": f"Pairwise CRS: the percentage of variants with the same {f} as their original.",
        "strict_crs": "The percentage of cases in which every variant is consistent.",
        "strict_p_crs": "The percentage of variants that are consistent.",
        "active_p_crs": (
            "The percentage of consistent variants among those where the system edits the variant"
            " or its original."
        ),
    }


def tables(report: Report, name_type: TypeNamer = str) -> Iterator[Table]:
    """The counts, the figures with their intervals, the subsets and the error types."""
    beta = report.settings.beta
    names = figure_names(beta)
    header = ["TP", "FP", "FN", "Precision", "Recall", names["f"]]
    rows = [[name, *_cells(counts)] for name, counts in _counts(report).items()]
    note = f"{_COUNTS_HELP} {_BOUNDS_HELP}" if report.overall.scores.robustness else _COUNTS_HELP
    yield Table("Edits", ["", *header], rows, note=note)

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
        types = [(name_type(code), counts) for code, counts in each.error_types.items()]
        if each.maxmatch and types:
            rows = [[it, f"{n.tp:,}", f"{n.fn:,}", f"{100 * n.recall:.2f}"] for it, n in types]
            yield Table(f"{metric} recall by error type", ["", "Found", "Missed", "Recall"], rows)
        elif types:
            rows = [[name, *_cells(counts.as_dict(beta))] for name, counts in types]
            note = _TYPES_HELP if any(name[:2] in ("M:", "R:", "U:") for name, _ in types) else ""
            yield Table(titled("Edits by error type", metric), ["", *header], rows, note=note)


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
    note = f"{CAUSES_HELP} {_FLIPS_HELP}" if any(flips) else CAUSES_HELP
    return Table("Inconsistent variants by cause", ["", *summaries], rows, note=note)


def fix_tables(report: Report, shown: int = FIXES_SHOWN) -> Iterator[Table]:
    """The first `shown` things to fix of each kind. They quote sources, but never a target."""
    language = get_language(report.settings.language)
    kinds = {
        "Corrections that flip most often": flipping(report.results),
        "Correct words that the system changes": false_alarms(report.results),
    }
    for title, fixes in kinds.items():
        if rows := [_fix_row(fix, language) for fix in fixes[:shown]]:
            yield Table(
                title, ["Edit", "Example", "Cases", "Variants"], rows, labels=2, note=_FIXES_HELP
            )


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


def difference_cells(it: Difference) -> list[str]:
    """The two figures, their difference and its interval."""
    interval = f"{it.low:+.2f} to {it.high:+.2f}"
    return [f"{it.first:.2f}", f"{it.second:.2f}", f"{it.difference:+.2f}", interval]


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


def _tag_in_words(tag: str) -> str:
    return _TAGS.get(tag, tag)


def bucket_name(breakdown: str, label: str, name_type: TypeNamer = _tag_in_words) -> str:
    """What to show for the bucket `label` of `breakdown`, a key of `BREAKDOWNS`."""
    if breakdown == "error_type":
        return name_type(label)
    return _tag_in_words(label) if breakdown == "part_of_speech" else label


def breakdown_table(
    name: str, buckets: Sequence[Bucket], name_type: TypeNamer = _tag_in_words
) -> Table:
    """The table of the breakdown `name`, with a row for each of `buckets`."""
    rows = [
        [
            bucket_name(name, it.label, name_type),
            *(f"{it.variants:,}", f"{it.strict_p_crs:.2f}", f"{it.p_crs:.2f}"),
            "–" if it.active is None else f"{it.active:,}",
            "–" if it.active_p_crs is None else f"{it.active_p_crs:.2f}",
        ]
        for it in buckets
    ]
    header = ["", "Variants", "Strict P-CRS", "P-CRS", "Active", "Active P-CRS"]
    return Table(BREAKDOWNS[name], header, rows)


def breakdown_chart(
    name: str, buckets: Sequence[Bucket], name_type: TypeNamer = _tag_in_words
) -> dict[str, Any]:
    """The `data-chart` of the breakdown `name`, for `assets/charts.js`."""
    return {
        "type": "bar",
        "flat": True,
        "labels": [f"{bucket_name(name, it.label, name_type)} ({it.variants:,})" for it in buckets],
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
    # What is shown before each token: a correction, or the mark for words that the variant omits.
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
    """A correction that differs between the sources of the `original` and a `variant`, in words."""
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
