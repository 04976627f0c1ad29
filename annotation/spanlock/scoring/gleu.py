"""GLEU, as Napoles et al. (2016) define it in “GLEU Without Tuning”.

It is BLEU's mean of n-gram precisions, less the n-grams that a prediction keeps from its source
although the reference has none of them.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from spanlock.cases import Pair

ORDER = 4
DRAWS = 500
# Draw N has the seed 101 × N in the authors' scorer. Other seeds move the second decimal.
SEED_STEP = 101

_Ngrams = Counter[tuple[str, ...]]


def corpus_gleu(pairs: Sequence[Pair], predictions: Sequence[str]) -> float:
    """The GLEU score, from 0 to 100, of tokenised `predictions` for the sources of `pairs`.

    It is the mean over random draws, each of which takes one reference per sentence.
    """
    sizes = np.array([len(pair.targets) for pair in pairs])
    firsts = np.cumsum(sizes) - sizes
    rows = np.array(
        [row for both in zip(pairs, predictions, strict=True) for row in _statistics(*both)]
    )
    scores = []
    for draw in range(DRAWS if sizes.max() > 1 else 1):
        rng = Random(SEED_STEP * draw)
        drawn = (np.array([rng.random() for _ in pairs]) * sizes).astype(int)
        scores.append(_score(rows[firsts + drawn].sum(axis=0).tolist()))
    return round(100 * sum(scores) / len(scores), 2)


def _statistics(pair: Pair, prediction: str) -> list[list[int]]:
    """For each reference: its length, the credit for each order, and the n-grams of each order."""
    source, made = _ngrams(pair.source), _ngrams(prediction)
    rows = []
    for wanted in map(_ngrams, pair.targets):
        credit = map(_credit, source, made, wanted)
        rows.append([wanted[0].total(), *credit, *(ngrams.total() for ngrams in made)])
    return rows


def _credit(source: _Ngrams, made: _Ngrams, wanted: _Ngrams) -> int:
    wrongly_kept = sum(count for ngram, count in (made & source).items() if ngram not in wanted)
    return max((made & wanted).total() - wrongly_kept, 0)


def _ngrams(text: str) -> list[_Ngrams]:
    tokens = text.split()
    return [
        Counter(tuple(tokens[at : at + size]) for at in range(len(tokens) - size + 1))
        for size in range(1, ORDER + 1)
    ]


def _score(totals: list[int]) -> float:
    wanted, credit, made = totals[0], totals[1 : ORDER + 1], totals[ORDER + 1 :]
    if not all(credit):
        return 0.0
    brevity = min(1 - wanted / made[0], 0)
    return float(np.exp(brevity + np.log(np.divide(credit, made)).mean()))
