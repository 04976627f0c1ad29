"""True and false positives and false negatives, counted as `errant_compare` counts them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spanlock.locks import UNCORRECTED, Lock
from spanlock.scoring.settings import Mode, Settings, Size

# How each of ERRANT's error types begins: missing, replaced or unnecessary.
OPERATIONS = ("M:", "R:", "U:")


class Counts(NamedTuple):
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.fp else 1.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    def f(self, beta: float) -> float:
        """The F-score, rounded to four places as ERRANT does before it compares two."""
        precision, recall = self.precision, self.recall
        if not precision + recall:
            return 0.0
        return round((1 + beta**2) * precision * recall / (beta**2 * precision + recall), 4)

    def as_dict(self, beta: float) -> dict[str, float]:
        return {
            **self._asdict(),
            "precision": percent(round(self.precision, 4)),
            "recall": percent(round(self.recall, 4)),
            "f": percent(self.f(beta)),
        }


def percent(part: float, whole: float = 1) -> float:
    """`part` as a percentage of `whole`, rounded for a report."""
    return round(100 * part / whole, 2)


def total(counts: Iterable[Counts]) -> Counts:
    """The sum of `counts`."""
    return Counts(*map(sum, zip(*counts, strict=True)))


def merit(so_far: Counts, counts: Counts, beta: float) -> tuple[float, int, int, int]:
    """Sort key for how good a sentence's counts are, given those gathered before it."""
    return so_far.plus(counts).f(beta), counts.tp, -counts.fp, -counts.fn


def count(edits: Sequence[Lock], reference: Sequence[Lock], settings: Settings) -> Counts:
    """How a system's edits on one sentence compare with the reference's."""
    outcomes = [counts for _, counts in _outcomes(edits, reference, settings)]
    return Counts(outcomes.count(_HIT), outcomes.count(_FALSE_ALARM), outcomes.count(_MISS))


def best_reference(
    edits: Sequence[Lock], references: Sequence[Sequence[Lock]], so_far: Counts, settings: Settings
) -> tuple[tuple[Lock, ...], Counts]:
    """The reference that `errant_compare` picks, and its counts: the best for the running F."""
    if len(references) == 1:
        return tuple(references[0]), count(edits, references[0], settings)
    options = [(tuple(wanted), count(edits, wanted, settings)) for wanted in references]
    return max(options, key=lambda option: merit(so_far, option[1], settings.beta))


def count_by_type(
    sentences: Iterable[tuple[Sequence[Lock], Sequence[Lock]]], settings: Settings, tier: int
) -> dict[str, Counts]:
    """Counts by operation (tier 1, `R`), by category (2, `NOUN`) or by both (3, `R:NOUN`).

    A type of another scheme than ERRANT's, such as `ArtOrDet`, has no parts and stays whole.
    """
    part = {1: slice(1), 2: slice(2, None), 3: slice(None)}[tier]
    table: dict[str, Counts] = defaultdict(Counts)
    for edits, reference in sentences:
        for error_type, counts in _outcomes(edits, reference, settings):
            name = error_type[part] if error_type.startswith(OPERATIONS) else error_type
            table[name] = table[name].plus(counts)
    return dict(sorted(table.items()))


_HIT, _FALSE_ALARM, _MISS = Counts(tp=1), Counts(fp=1), Counts(fn=1)
_CORRECTING = (Mode.CORRECTION, Mode.TYPED_CORRECTION)
_KEYS: dict[Mode, Callable[[Lock], Sequence[Hashable]]] = {
    Mode.CORRECTION: lambda edit: [(edit.start, edit.end, edit.correction)],
    Mode.TYPED_CORRECTION: lambda edit: [(edit.start, edit.end, edit.correction, edit.type)],
    Mode.SPAN_DETECTION: lambda edit: [(edit.start, edit.end)],
    # A missing word is laid to the token on its right.
    Mode.TOKEN_DETECTION: lambda edit: range(edit.start, edit.end + edit.is_gap),
}


def _outcomes(
    edits: Sequence[Lock], reference: Sequence[Lock], settings: Settings
) -> Iterator[tuple[str, Counts]]:
    """Each hit and miss under the reference's type, and each false alarm under the system's."""
    made, wanted = _keyed(edits, settings), _keyed(reference, settings)
    made_keys, wanted_keys = dict(made), dict(wanted)
    for key, error_type in wanted:
        yield error_type, _HIT if key in made_keys else _MISS
    for key, error_type in made:
        if key not in wanted_keys:
            yield error_type, _FALSE_ALARM


def _keyed(edits: Sequence[Lock], settings: Settings) -> list[tuple[Hashable, str]]:
    keys, left_out = _KEYS[settings.mode], settings.ignore
    if settings.mode in _CORRECTING:
        left_out += (UNCORRECTED,)
    if settings.size is not Size.ALL:
        edits = [it for it in edits if (it.edit.size > 1) == (settings.size is Size.MULTI)]
    return [(key, it.type) for it in edits if it.type not in left_out for key in keys(it)]
