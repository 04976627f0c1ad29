"""Active P-CRS, and the warning about systems that edit at different rates."""

import json

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.reporting import display
from spanlock.scoring import compare, score


def sources(cases):
    return [sample.source for case in cases for sample in case.samples]


def test_variants_that_the_system_leaves_alone_with_their_original_do_not_count(cases, targets):
    timid = targets[:5] + sources(cases)[5:]
    timid[7] = targets[7]
    data = score(cases, timid).as_dict()
    assert (data["strict_p_crs"], data["active_p_crs"], data["active_variants"]) == (95, 66.67, 6)
    assert data["intervals"]["active_p_crs"] == pytest.approx([0, 91], abs=1)
    assert data["subsets"]["essays"]["active_variants"] == 0


def test_a_system_that_never_edits_has_no_active_figure(cases, targets):
    idle = score(cases, sources(cases))
    data = json.loads(json.dumps(idle.as_dict(), allow_nan=False))
    assert (data["active_p_crs"], data["active_variants"]) == (None, 0)
    assert "active_p_crs" not in data["intervals"]
    rows = [row for table in display.tables(idle) for row in table.rows]
    assert ["Active P-CRS", "–", "–"] in rows
    assert ["Active variants", "0", "–"] in rows
    assert "active_p_crs" not in compare(idle.results, score(cases, targets).results)


def test_a_swap_that_leaves_one_system_without_edits_is_no_evidence():
    cases = [
        Case(Pair(f"{who} go .", f"{who} goes ."), (Variant(f"{who} go on .", f"{who} goes on ."),))
        for who in ("He", "She")
    ]
    first = score(cases, ["He goes .", "He goes on .", "She go .", "She go on ."])
    second = score(cases, ["He go .", "He go on .", "She goes .", "She go on ."])
    found = compare(first.results, second.results)["active_p_crs"]
    assert (found.difference, found.low, found.p_value) == (-100, -100, 1)
    assert found.high > 0


def test_a_comparison_warns_only_when_the_edit_rates_are_far_apart(cases, targets, wavering):
    perfect = score(cases, targets).results
    assert compare(perfect, score(cases, wavering).results).warnings == ()
    timid = score(cases, targets[:24] + sources(cases)[24:]).results
    for pair in ((perfect, timid), (timid, perfect)):
        (warning,) = compare(*pair).warnings
        assert "very different rates" in warning
