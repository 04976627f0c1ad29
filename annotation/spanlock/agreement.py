"""How far reviewers agree on one yes-or-no question.

The input is a tally: how many variants got each combination of reviewers and answers. So half a
million verdicts shrink to a few thousand entries before they reach this module.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

# What one variant got: (reviewer, answer) pairs.
Answers = tuple[tuple[int, bool], ...]

NO_PAIRS = "No variant has verdicts from two reviewers yet."
NO_VARIATION = "Every verdict is the same, so agreement beyond chance cannot be measured."


@dataclass(frozen=True, slots=True)
class Agreement:
    """`raw` is the share of agreeing pairs of verdicts; `coefficient` corrects it for chance.

    Where the coefficient is undefined it is None, and `undefined` says why.
    """

    variants: int
    raw: float | None
    coefficient: float | None
    undefined: str = ""


def krippendorff_alpha(tally: Mapping[Answers, int]) -> Agreement:
    """Nominal alpha over all variants with at least two verdicts.

    `tally` says how many variants got each combination of reviewers, by number, and answers.
    """
    variants = pairs = split_pairs = yes = no = 0
    disagreement = 0.0
    for answers, count in tally.items():
        if (size := len(answers)) < 2:
            continue
        yes_count = sum(answer for _, answer in answers)
        split = count * yes_count * (size - yes_count)
        variants += count
        pairs += count * size * (size - 1) // 2
        split_pairs += split
        disagreement += split / (size - 1)
        yes += count * yes_count
        no += count * (size - yes_count)
    if not variants:
        return Agreement(0, None, None, NO_PAIRS)
    raw = 1 - split_pairs / pairs
    if not (yes and no):
        return Agreement(variants, raw, None, NO_VARIATION)
    return Agreement(variants, raw, 1 - (yes + no - 1) * disagreement / (yes * no))


def cohen_kappas(tally: Mapping[Answers, int]) -> dict[tuple[int, int], Agreement]:
    """Kappa for each pair of reviewers, over the variants that both judged."""
    tables: dict[tuple[int, int], Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for answers, count in tally.items():
        for (first, one), (second, other) in combinations(sorted(answers), 2):
            tables[first, second][one, other] += count
    return {pair: _kappa(tables[pair]) for pair in sorted(tables)}


def _kappa(table: Counter[tuple[bool, bool]]) -> Agreement:
    total = table.total()
    raw = (table[True, True] + table[False, False]) / total
    if total in (table[True, True], table[False, False]):
        return Agreement(total, raw, None, NO_VARIATION)
    first = (table[True, True] + table[True, False]) / total
    second = (table[True, True] + table[False, True]) / total
    chance = first * second + (1 - first) * (1 - second)
    return Agreement(total, raw, (raw - chance) / (1 - chance))
