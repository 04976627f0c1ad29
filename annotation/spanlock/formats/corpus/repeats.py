"""Sentences and ids that a corpus has twice."""

from array import array
from collections.abc import Iterator

import numpy as np

from spanlock.errors import Problem


class Repeats:
    """Finds the sentences or the ids, as `name` says, that come twice. It keeps only hashes."""

    def __init__(self, name: str) -> None:
        self._name, self._hashes, self._lines = name, array("q"), array("I")

    def add(self, key: object, line: int) -> None:
        self._hashes.append(hash(key))
        self._lines.append(line)

    def problems(self, file: str) -> Iterator[Problem]:
        _, first, kind = np.unique(self._hashes, return_index=True, return_inverse=True)
        for index in np.flatnonzero(first[kind] != np.arange(len(kind))):
            line = self._lines[first[kind[index]]]
            detail = f"The same {self._name} is on line {line}. Both are read."
            yield Problem(f"repeated_{self._name}", detail, file, self._lines[index])
