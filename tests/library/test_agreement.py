from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from spanlock.agreement import NO_PAIRS, NO_VARIATION, cohen_kappas, krippendorff_alpha

REVIEWERS = range(4)
panels = st.lists(
    st.dictionaries(st.sampled_from(REVIEWERS), st.booleans()), min_size=3, max_size=40
)


def tally(variants):
    return Counter(tuple(panel.items()) for panel in variants)


@given(panels)
def test_alpha_is_the_krippendorff_packages(variants):
    ours = krippendorff_alpha(tally(variants))
    assume(ours.coefficient is not None)
    table = [[float(panel.get(who, np.nan)) for panel in variants] for who in REVIEWERS]
    assert ours.coefficient == pytest.approx(
        krippendorff.alpha(table, level_of_measurement="nominal")
    )


@given(panels)
def test_kappa_is_scikit_learns(variants):
    for (one, other), ours in cohen_kappas(tally(variants)).items():
        both = [(panel[one], panel[other]) for panel in variants if {one, other} <= set(panel)]
        assert ours.variants == len(both)
        assert ours.raw == pytest.approx(np.mean([first == second for first, second in both]))
        if ours.coefficient is None:
            assert len({answer for pair in both for answer in pair}) == 1
        else:
            assert ours.coefficient == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))


def test_raw_agreement_counts_pairs_of_verdicts():
    variants = [{1: True, 2: True, 3: False}, {1: True, 2: True}]
    assert krippendorff_alpha(tally(variants)).raw == 2 / 4


def test_an_undefined_alpha_says_why():
    assert krippendorff_alpha(tally([{1: True}, {2: False}])).undefined == NO_PAIRS
    unanimous = krippendorff_alpha(tally([{1: True, 2: True}] * 3))
    assert (unanimous.coefficient, unanimous.raw, unanimous.undefined) == (None, 1, NO_VARIATION)
