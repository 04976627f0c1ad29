import pytest

from spanlock.review import (
    Accuracy,
    Outcome,
    Verdict,
    fails_gold,
    fault_chance,
    is_drawn,
    outcome,
    pause_reason,
    rejects_most,
)

PASS, INCORRECT, UNFAITHFUL = Verdict(True, True), Verdict(False, True), Verdict(True, False)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([PASS], Outcome.ACCEPTED),
        ([PASS, PASS], Outcome.ACCEPTED),
        ([INCORRECT, UNFAITHFUL], Outcome.RETURNED),
        ([PASS, UNFAITHFUL], Outcome.DISPUTED),
        ([PASS, PASS, INCORRECT], Outcome.DISPUTED),
    ],
)
def test_only_a_unanimous_panel_decides(verdicts, expected):
    assert outcome(verdicts) is expected


@pytest.mark.parametrize("percent", [0, 30, 100])
def test_a_lot_comes_up_as_often_as_asked(percent):
    drawn = sum(is_drawn(f"case {number}", percent) for number in range(2000))
    assert drawn / 20 == pytest.approx(percent, rel=0.1)


@pytest.mark.parametrize(
    ("right", "judged", "fails"), [(0, 9, False), (6, 10, True), (7, 10, False)]
)
def test_gold_fails_only_under_the_threshold_and_on_enough_evidence(right, judged, fails):
    assert fails_gold(right, judged, threshold=70, minimum=10) is fails


def results(right, wrong):
    return (True,) * right + (False,) * wrong


@pytest.mark.parametrize(
    ("caught", "passed", "reason"),
    [
        ((0, 6), (24, 0), "Bad variants caught: 0 of 6."),
        ((0, 4), (0, 0), "Bad variants caught: 0 of 4."),
        ((12, 0), (0, 4), "Good variants passed: 0 of 4."),
        ((5, 2), (5, 3), "Bad variants caught: 5 of 7. Good variants passed: 5 of 8."),
        ((500, 12), (0, 0), "Bad variants caught: 8 of the latest 20."),
        ((500, 11), (0, 0), None),
        ((0, 3), (0, 0), None),
        ((5, 4), (0, 0), None),
        ((18, 2), (18, 2), None),
        ((0, 0), (0, 0), None),
    ],
)
def test_either_measure_pauses_a_reviewer_on_enough_evidence(caught, passed, reason):
    accuracy = Accuracy(results(*caught), results(*passed))
    assert pause_reason(accuracy, threshold=70, minimum=15) == reason
    assert pause_reason(accuracy, threshold=0, minimum=15) is None


@pytest.mark.parametrize(
    ("caught", "without", "share", "chance"),
    [
        ((), 0, 10, 10),
        ((), 2, 10, 70),
        ((True,), 3, 10, 100),
        ((True, True, False), 9, 10, 100),
        ((False, True, True), 9, 10, 10),
        ((), 9, 0, 0),
    ],
)
def test_faults_come_more_often_until_two_in_a_row_are_caught(caught, without, share, chance):
    assert fault_chance(caught, without, share) == chance


@pytest.mark.parametrize(
    ("passed", "rejected", "expected"),
    [(0, 19, False), (0, 20, True), (4, 16, True), (5, 15, False)],
)
def test_rejecting_most_takes_twenty_verdicts_and_under_a_quarter_passed(
    passed, rejected, expected
):
    assert rejects_most([True] * passed + [False] * rejected) == expected


@pytest.mark.parametrize(("threshold", "is_paused"), [(70, True), (0, False)])
def test_a_first_miss_after_a_pause_pauses_again_unless_no_accuracy_is_asked(threshold, is_paused):
    missed = Accuracy(caught=(False,), passed=())
    reason = pause_reason(missed, threshold=threshold, minimum=15, was_paused=True)
    assert bool(reason) == is_paused
