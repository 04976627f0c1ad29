"""A system under test for the demo, which needs no download."""

from collections.abc import Sequence

from spanlock.edits import Edit, apply, diff
from spanlock_server.demo.script import scenes

WINDOW = 2


class Toy:
    """Knows the demo's corrections by heart, and makes one only if the words around it match."""

    def __init__(self) -> None:
        self._known = []
        for scene in scenes():
            tokens = scene.original.source.split()
            for edit in diff(tokens, scene.original.target.split()):
                first = max(edit.start - WINDOW, 0)
                inside = Edit(edit.start - first, edit.end - first, edit.text)
                self._known.append((tokens[first : edit.end + WINDOW], inside))

    def correct(self, sentences: Sequence[str], /) -> list[str]:
        return [" ".join(self._corrected(sentence.split())) for sentence in sentences]

    def _corrected(self, tokens: list[str]) -> Sequence[str]:
        edits = {
            Edit(at + edit.start, at + edit.end, edit.text)
            for context, edit in self._known
            for at in range(len(tokens))
            if tokens[at : at + len(context)] == context
        }
        return apply(tokens, edits)
