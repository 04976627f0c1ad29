"""Causes, what to fix, the note on variants, and intervals. All sentences are model-written."""

import json
from dataclasses import replace

import numpy as np
import pytest

from spanlock.cases import Approval, Case, Origin, Pair, Provenance, Variant
from spanlock.cleaned import without_variants
from spanlock.reporting import display
from spanlock.scoring import compare, render_html, score
from spanlock.scoring.causes import cause_of
from spanlock.scoring.resampling import share_intervals

SOURCE = "My aunt walk to the market on Monday ."
RIGHT = SOURCE.replace("walk", "walks")


def case(*swaps):
    variants = (Variant(SOURCE.replace(*swap), RIGHT.replace(*swap)) for swap in swaps)
    return Case(Pair(SOURCE, RIGHT), tuple(variants))


@pytest.mark.parametrize(
    ("swap", "first", "second", "cause", "effect"),
    [
        (("market", "zoo"), RIGHT, "My aunt walks to the zoo on Monday .", None, None),
        (("market", "zoo"), RIGHT, "My aunt walk to the zoo on Monday .", "flip", "harmful"),
        (("market", "zoo"), SOURCE, "My aunt walks to the zoo on Monday .", "flip", "helpful"),
        (("market", "zoo"), RIGHT, "My aunt walks to the zoo in Monday .", "flip", "harmful"),
        (("market", "zoo"), SOURCE, "My aunt walks to the zoo in Monday .", "flip", "neutral"),
        (("market", "zoo"), RIGHT, "My aunt walks to the zoos on Monday .", "new_word", None),
        (("market", "zoo"), RIGHT, "My aunt walk to the zoos on Monday .", "flip", "harmful"),
        (
            ("My", "My old"),
            RIGHT,
            "My older aunt walks to the market on Monday .",
            "new_word",
            None,
        ),
        (
            ("market", "zoo"),
            "My aunt walks to the markets on Monday .",
            "My aunt walks to the zoo on Monday .",
            "replaced_word",
            None,
        ),
        (
            ("market", "zoo"),
            "My aunt walks to the markets on Monday .",
            "My aunt walks to the zoos on Monday .",
            "new_word",
            None,
        ),
        (
            (" on Monday", ""),
            "My aunt walks to the market in Monday .",
            "My aunt walks to the market .",
            "replaced_word",
            None,
        ),
    ],
)
def test_a_variant_gets_the_first_cause_that_applies(swap, first, second, cause, effect):
    report = score([case(swap)], [first, second])
    data = report.as_dict()
    assert cause_of(report.results[0].variants[0]) == cause
    assert data["causes"] == {it: it == cause for it in ("flip", "new_word", "replaced_word")}
    assert data["flips"] == {it: it == effect for it in ("harmful", "helpful", "neutral")}


def test_a_report_says_what_to_fix_and_its_json_quotes_nothing():
    cases = [case(("market", "zoo"), ("Monday", "Friday"), ("aunt", "niece"))] * 2
    answers = [
        RIGHT,
        SOURCE.replace("market", "zoos"),
        SOURCE.replace("Monday", "Friday"),
        RIGHT.replace("aunt", "niece"),
    ]
    report = score(cases, answers * 2, explain=True)
    flips, alarms = display.fix_tables(report)
    example = "Case 1, A1 (“market” → “zoo”): vanished in “My aunt walk to the market”"
    assert flips.rows == [["“walk” → “walks”", example, "2", "4"]]
    assert [(row[0], *row[2:]) for row in alarms.rows] == [("“zoo” → “zoos”", "2", "2")]
    assert example in render_html(report, "Report")
    assert "walk" not in json.dumps(report.as_dict())
    steady = score(cases, [sample.target for it in cases for sample in it.samples])
    assert [it["flip"] for it in compare(steady.results, report.results).causes] == [0, 4]


def test_a_cleaned_benchmark_takes_the_predictions_for_the_whole():
    whole = case(("market", "zoo"), ("Monday", "Friday"))
    answers = [RIGHT, whole.variants[0].source, whole.variants[1].target]
    assert score([whole], answers).overall.causes["flip"] == 1
    assert score(without_variants([whole], [[False, True]]), answers).overall.causes["flip"] == 0


def test_a_bucket_has_figures_over_its_active_variants():
    cases = [case(("market", "zoo"), ("Monday", "Friday"), ("aunt", "niece"))]
    answers = [sample.source for sample in cases[0].samples[:3]] + [cases[0].variants[2].target]
    (bucket,) = score(cases, answers, explain=True).as_dict()["breakdowns"]["action"]
    assert (bucket["strict_p_crs"], bucket["active_variants"], bucket["active_p_crs"]) == (
        66.67,
        1,
        0,
    )


@pytest.mark.parametrize(
    ("origin", "approval", "told"),
    [
        (Origin.SYNTHETIC, Approval.UNREVIEWED, "1 synthetic and unreviewed, of 2."),
        (Origin.SYNTHETIC, Approval.REVIEWED, "1 synthetic and reviewed, of 2."),
        (Origin.MODEL, Approval.MODEL, "1 model-written and reviewed only by a model, of 2."),
        (Origin.PERSON, Approval.UNREVIEWED, ": 1 unreviewed, of 2."),
        (Origin.PERSON, Approval.ADJUDICATED, ""),
    ],
)
def test_a_score_says_if_variants_are_synthetic_or_unreviewed(origin, approval, told):
    plain = case(("market", "zoo"), ("Monday", "Friday"))
    made = replace(plain.variants[0], provenance=Provenance(origin, approval))
    cases = [replace(plain, variants=(made, plain.variants[1]))]
    report = score(cases, [sample.target for sample in cases[0].samples])
    assert told in report.caveat
    assert report.as_dict()["warnings"] == [report.caveat] * bool(told)


def test_no_interval_has_zero_width():
    cases = [case(("market", "zoo"))] * 197
    right = score(cases, [sample.target for it in cases for sample in it.samples])
    idle = score(cases, [sample.source for it in cases for sample in it.samples])
    exact = 100 * 0.025 ** (1 / 197)
    assert right.overall.intervals["strict_crs"] == pytest.approx((exact, 100), abs=0.05)
    assert idle.overall.intervals["precision"] == (0, 100)
    assert all(low < high for it in (right, idle) for low, high in it.overall.intervals.values())
    assert all(it.low < 0 < it.high for it in compare(right.results, right.results).values())


@pytest.mark.parametrize(("cases", "share"), [(30, 0.5), (30, 0.97), (200, 0.98), (200, 0.995)])
def test_intervals_cover_the_true_share(cases, share):
    stable = (np.random.default_rng(1).random((cases, 1000)) < share).astype(float)
    bounds = share_intervals(stable, np.ones_like(stable), 1000, 1)
    assert np.mean([low <= 100 * share <= high for low, high in bounds]) >= 0.94
