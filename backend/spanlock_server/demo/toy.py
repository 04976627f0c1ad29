"""The demo's toy systems. They need no download, and are as fragile as a benchmark should show."""

from collections.abc import Iterable, Iterator, Sequence

from spanlock.cases import Case
from spanlock.edits import Edit, apply, diff
from spanlock_server.demo.script import scenes

WINDOW = 2

# A correction, with the tokens around it. Its positions count from the first of those.
Memory = tuple[list[str], Edit]


class Toy:
    """The system under test. It knows all of the demo's corrections by heart."""

    def __init__(self) -> None:
        self._known: list[Memory] = []
        for scene in scenes():
            source, target = scene.original.source, scene.original.target
            self._known += _memorised(source, diff(source.split(), target.split()), WINDOW)

    def correct(self, sentences: Sequence[str], /) -> list[str]:
        return [_corrected(sentence, self._known) for sentence in sentences]


def predict(cases: Sequence[Case], window: int) -> list[str]:
    """For the leaderboard: it knows each original's own corrections, but for every fourth case."""
    predictions = []
    for number, case in enumerate(cases):
        edits = [lock.edit for lock in case.locks or () if number % 4]
        known = list(_memorised(case.original.source, edits, window))
        predictions += [_corrected(sample.source, known) for sample in case.samples]
    return predictions


def _memorised(source: str, edits: Iterable[Edit], window: int) -> Iterator[Memory]:
    for edit in edits:
        first = max(edit.start - window, 0)
        inside = Edit(edit.start - first, edit.end - first, edit.text)
        yield source.split()[first : edit.end + window], inside


def _corrected(sentence: str, known: Sequence[Memory]) -> str:
    """A correction is made only where the tokens around it are as they were."""
    tokens = sentence.split()
    edits = {
        Edit(at + edit.start, at + edit.end, edit.text)
        for context, edit in known
        for at in range(len(tokens))
        if tokens[at : at + len(context)] == context
    }
    return " ".join(apply(tokens, edits))
