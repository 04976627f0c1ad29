"""Whether a system is good enough to ship in place of its baseline, and why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from spanlock.languages import get_language
from spanlock.scoring.alarms import Alarm, alarms, without
from spanlock.scoring.causes import Cause, cause_of
from spanlock.scoring.counts import Counts, percent, total
from spanlock.scoring.results import CaseResult
from spanlock.scoring.settings import DEFAULTS, Settings
from spanlock.scoring.significance import SIGNIFICANT, chance_of_rise

# The share of the baseline's corrections that is a large loss. And the share that a system must
# keep, for corrections elsewhere to make up for the others when no reference vouches for them.
LARGE_LOSS, FEWEST_KEPT = 0.15, 0.15
# A system has largely stopped correcting under this share of the baseline's edits or, without a
# baseline, of the references'. Fewer edits than `FEWEST_EDITS` are too few to tell.
OF_THE_BASELINE, OF_THE_REFERENCES = 0.5, 0.02
FEWEST_EDITS = 3

Results = Sequence[CaseResult]
# What the system and the baseline did on one case.
Both = tuple[CaseResult, CaseResult]


@dataclass(frozen=True, slots=True)
class Condition:
    """`passed` is None if there was nothing to judge by."""

    name: str
    passed: bool | None
    detail: str


@dataclass(frozen=True, slots=True)
class Gate:
    """`remark` is said after the conditions, whatever the verdict."""

    conditions: tuple[Condition, ...]
    remark: str = ""

    @property
    def passed(self) -> bool:
        """Whether no condition failed."""
        return all(condition.passed is not False for condition in self.conditions)

    @property
    def verdict(self) -> str:
        if not self.passed:
            return "failed"
        return "passed" if all(it.passed for it in self.conditions) else "not judged"

    @property
    def reason(self) -> str:
        """One line: the conditions that failed, or all of them."""
        details = (it.detail for it in self.conditions if self.passed or it.passed is False)
        return " ".join([f"{self.verdict.capitalize()}:", *details, self.remark]).rstrip()


def gate(
    system: Results,
    baseline: Results = (),
    min_strict_crs: float | None = None,
    *,
    settings: Settings = DEFAULTS,
    referenced: Sequence[bool] | None = None,
    controls: Sequence[Both] = (),
) -> Gate:
    """Judge the results of `system` against a `baseline`'s on the same cases, or a minimum.

    `settings` are those of the scores. `referenced` says which cases have a reference. By default
    all do, unless no target corrects anything. `controls` are both systems' results on further
    sentences that are known to be correct.
    """
    conditions = [*_minimum(system, min_strict_crs)]
    if baseline:
        if referenced is None:
            referenced = [any(it.original.reference for it in system)] * len(system)
        language = get_language(settings.language)
        ours = alarms(system, [it for it, _ in controls], language)
        theirs = alarms(baseline, [it for _, it in controls], language)
        mended = set().union(*theirs) - set().union(*ours)
        # What the baseline has shown to be a false alarm is no correction to keep.
        baseline = [without(mended, result) for result in baseline]
        pairs = list(zip(system, baseline, strict=True))
        known = [pair for pair, has_one in zip(pairs, referenced, strict=True) if has_one]
        unknown = [pair for pair, has_one in zip(pairs, referenced, strict=True) if not has_one]
        conditions += [_stability(pairs), _false_alarms(ours, theirs)]
        conditions += _accuracy(known, settings.beta)
        f, expected = (
            total(it[side].original.counts for it in known).f(settings.beta) for side in (0, 1)
        )
        if f < expected:
            conditions += _kept(pairs, "According to the references, nothing was gained in return.")
        else:
            conditions += _kept(
                unknown, "If the lost corrections were wrong, add references to show that."
            )
    elif not conditions:
        detail = f"Strict CRS is {_strict_crs(system):.2f}, but there is no baseline or minimum."
        conditions.append(Condition("stability", None, detail))
    return Gate((*conditions, _activity(system, baseline)))


def _strict_crs(results: Results) -> float:
    varied = [result for result in results if result.variants]
    return percent(sum(result.is_consistent for result in varied), len(varied))


def _minimum(system: Results, least: float | None) -> Iterator[Condition]:
    if least is not None:
        figure = _strict_crs(system)
        relation = "under" if figure < least else "at least"
        detail = f"Strict CRS is {figure:.2f}, {relation} the minimum of {least:g}."
        yield Condition("minimum", figure >= least, detail)


def _stability(pairs: Sequence[Both]) -> Condition:
    """A replaced word says nothing about context, and is likelier the more a system corrects."""
    now, before = (
        [Counter(map(cause_of, it.variants)) for it in side] for side in zip(*pairs, strict=True)
    )
    both = list(zip(now, before, strict=True))
    faults = {Cause.FLIP, Cause.NEW_WORD}
    by_case = [faults.isdisjoint(old) - faults.isdisjoint(new) for new, old in both]
    worse, better = chance_of_rise(by_case), chance_of_rise([-it for it in by_case])
    # Fewer false alarms must not hide more flips, and neither must cases that were unstable anyway.
    flipping = chance_of_rise([new[Cause.FLIP] - old[Cause.FLIP] for new, old in both])
    if flipping < SIGNIFICANT <= worse:
        found, known = (sum(it[Cause.FLIP] for it in side) for side in (now, before))
        detail = f"Significantly more variants flip: {found:,} against the baseline's {known:,}"
        return Condition("baseline", False, f"{detail} (p = {flipping:.2g}).")
    relation = "significantly below" if worse < SIGNIFICANT else "not significantly different from"
    relation, chance = (
        ("significantly above", better) if better < SIGNIFICANT else (relation, worse)
    )
    figure, expected = map(_strict_crs, zip(*pairs, strict=True))
    detail = f"Strict CRS is {figure:.2f}, {relation} the baseline's {expected:.2f}"
    has_replaced = any(Cause.REPLACED_WORD in it for it in (*now, *before))
    test = f"p = {chance:.2g}" + ", in a test that leaves out replaced words" * has_replaced
    return Condition("baseline", worse >= SIGNIFICANT, f"{detail} ({test}).")


def _false_alarms(now: Sequence[Sequence[Alarm]], before: Sequence[Sequence[Alarm]]) -> Condition:
    chance = chance_of_rise([len(new) - len(old) for new, old in zip(now, before, strict=True)])
    found, expected = Counter(chain(*now)), Counter(chain(*before))
    counts = f"{found.total():,} against the baseline's {expected.total():,} (p = {chance:.2g})"
    if chance >= SIGNIFICANT:
        return Condition("false alarms", True, f"False alarms: {counts}.")
    examples = ", ".join(str(alarm) for alarm, _ in (found - expected).most_common(3))
    detail = f"Significantly more false alarms: {counts}, such as {examples}."
    return Condition("false alarms", False, detail)


def _accuracy(pairs: Sequence[Both], beta: float) -> Iterator[Condition]:
    """With references. A system whose F is higher may trade precision and recall as it likes."""
    if not pairs:
        return
    counts = [(new.original.counts, old.original.counts) for new, old in pairs]
    now, before = map(total, zip(*counts, strict=True))
    f, expected = now.f(beta), before.f(beta)

    def surplus(it: Counts) -> float:
        """These sum to less than zero exactly if F is under the baseline's."""
        return (1 + beta**2) * (1 - expected) * it.tp - expected * (it.fp + beta**2 * it.fn)

    lower = chance_of_rise([surplus(old) - surplus(new) for new, old in counts])
    wrong = chance_of_rise([new.fp - old.fp for new, old in counts])
    lost = chance_of_rise([old.tp - new.tp for new, old in counts])
    figures = f"F{beta:g} is {percent(f):.2f}, {{}} the baseline's {percent(expected):.2f}"
    if lower < SIGNIFICANT:
        detail = f"{figures.format('significantly below')} (p = {lower:.2g})."
    elif f <= expected and wrong < SIGNIFICANT:
        detail = (
            f"Significantly more edits are wrong: {now.fp:,} against the baseline's {before.fp:,}"
            f" (p = {wrong:.2g}), and F{beta:g} is not higher."
        )
    elif f <= expected and lost < SIGNIFICANT and now.tp < (1 - LARGE_LOSS) * before.tp:
        detail = (
            f"Significantly fewer edits are right: {now.tp:,} against the baseline's {before.tp:,}"
            f" (p = {lost:.2g}), and F{beta:g} is not higher."
        )
    else:
        relation = "above" if f > expected else "not significantly below"
        yield Condition("accuracy", True, f"{figures.format(relation)}.")
        return
    yield Condition("accuracy", False, detail)


def _kept(pairs: Sequence[Both], advice: str) -> Iterator[Condition]:
    """Another correction in the baseline's place counts as half a loss."""
    losses, kept, expected = [], 0, 0
    for new, old in pairs:
        made, wanted = ({it.edit for it in side.original.edits} for side in (new, old))
        changed = sum(any(map(edit.collides, made)) for edit in wanted - made)
        gained = sum(not any(map(edit.collides, wanted)) for edit in made)
        losses.append((len(wanted - made), changed / 2 + gained))
        kept, expected = kept + len(wanted & made), expected + len(wanted)
    if not expected:
        return
    is_alike = kept >= FEWEST_KEPT * expected
    net = [lost - made_up * is_alike for lost, made_up in losses]
    detail = f"The system keeps {kept:,} of the baseline's {expected:,} corrections"
    if sum(net) > LARGE_LOSS * expected and chance_of_rise(net) < SIGNIFICANT:
        detail += f", a net loss of {sum(net) / expected:.0%}. {advice}"
        yield Condition("keeps corrections", False, detail)
    else:
        yield Condition("keeps corrections", True, f"{detail}.")


def _activity(system: Results, baseline: Results) -> Condition:
    """A system that edits nothing is perfectly stable."""
    edits, right = _edits(system)
    if baseline:
        expected, expected_right = _edits(baseline)
        # Dropping wrong edits is no loss, where the references show that the right ones stay.
        keeps_right_ones = right and right >= OF_THE_BASELINE * expected_right
        has_stopped = edits < OF_THE_BASELINE * expected and not keeps_right_ones
        beside = f", and the baseline makes {expected:,}"
    else:
        expected = sum(edit.is_corrected for it in system for edit in it.original.reference)
        has_stopped = edits < OF_THE_REFERENCES * expected
        beside = f", and the references make {expected:,}" if expected else ""
    counts = f"{edits:,} edit{'s' * (edits != 1)} in {len(system):,} sentences{beside}."
    if not edits or (has_stopped and expected >= FEWEST_EDITS):
        return Condition("corrects", False, f"The system has largely stopped correcting: {counts}")
    return Condition("corrects", True, f"The system makes {counts}")


def _edits(results: Results) -> tuple[int, int]:
    """On the originals: all edits, and the right ones."""
    originals = [result.original for result in results]
    return sum(it.edit_count for it in originals), sum(it.counts.tp for it in originals)
