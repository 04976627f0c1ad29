"""The server's store of models' answers: each is kept as it arrives, and bought only once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from django.db.models import Manager

from spanlock.systems import Answer, Flaw
from spanlock_server.jobs.running import Run

T = TypeVar("T")
ROWS_AT_ONCE = 500


def _parts(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[at : at + ROWS_AT_ONCE] for at in range(0, len(items), ROWS_AT_ONCE))


class DatabaseStore:
    """An `AnswerStore` on `rows`: the `StoredAnswer`s of one submission or one project's model."""

    keeps_missing = False

    def __init__(self, run: Run, rows: Manager[Any], settings: str = "") -> None:
        self._run, self._rows, self.settings = run, rows, settings
        self._used: list[str] = []

    def get(self, keys: Sequence[str], /) -> Mapping[str, Answer]:
        self._used += keys
        return {
            row.digest: Answer(row.text, Flaw(row.flaw) if row.flaw else None)
            for some in _parts(keys)
            for row in self._rows.filter(digest__in=some)
        }

    def put(self, key: str, answer: Answer, /) -> None:
        fields = {"text": answer.text, "flaw": answer.flaw or ""}
        with self._run.step():
            self._rows.update_or_create(digest=key, defaults=fields)

    def forget(self, keys: Sequence[str], /) -> None:
        for some in _parts(keys):
            self._rows.filter(digest__in=some).delete()

    def forget_used(self) -> None:
        """Have this job's questions answered anew, if they are put again."""
        self.forget(self._used)


class RunStore(DatabaseStore):
    """A researcher's run. It keeps refusals too, or each of its turns would buy them again."""

    keeps_missing = True

    def get(self, keys: Sequence[str], /) -> Mapping[str, Answer]:
        """`keys` are those of all inputs, in order. Earlier versions stored answers by place."""
        numbered = list(self._rows.filter(digest=None, index__lt=len(keys)))
        for some in _parts(numbered):
            for row in some:
                row.digest = keys[row.index]
            with self._run.step():
                self._rows.bulk_update(some, ["digest"])
        return super().get(keys)

    def forget_missing(self) -> None:
        flaws = [flaw for flaw in Flaw if Answer("", flaw).is_missing]
        self._rows.filter(flaw__in=flaws).delete()
