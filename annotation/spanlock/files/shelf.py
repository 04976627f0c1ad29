"""Values that wait in a temporary file, so that a large corpus takes little memory."""

import pickle
from array import array
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Shelf(Generic[T]):
    """Values by number, from 0. They are gone after its `with` block."""

    def __enter__(self) -> Self:
        self._file, self._offsets, self._end = TemporaryFile(), array("q"), 0
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[T]:
        return map(self.get, range(len(self._offsets)))

    def put(self, value: T, number: int | None = None) -> int:
        """Add `value`, or put it in the place of that with `number`. Returns its number."""
        if number is None:
            number = len(self._offsets)
            self._offsets.append(0)
        if self._file.tell() != self._end:  # A needless seek would flush the buffer.
            self._file.seek(self._end)
        self._offsets[number] = self._end
        self._end += self._file.write(pickle.dumps(value))
        return number

    def get(self, number: int) -> T:
        self._file.seek(self._offsets[number])
        value: T = pickle.load(self._file)
        return value
