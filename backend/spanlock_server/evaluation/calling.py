"""The one way in which a job calls a model, be it a researcher's or a project's."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from django.db.models import F, QuerySet
from django.views.decorators.debug import sensitive_variables

from spanlock.specs import parse_spec
from spanlock.systems import Monitor
from spanlock.systems.events import Event, Usage
from spanlock.systems.options import EndpointOptions, HuggingFaceOptions, Options
from spanlock.systems.protocol import PredictionError
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import guard, keys
from spanlock_server.jobs.running import Run

LONGEST_SILENCE_SECONDS = 1200


class StoredModel(Protocol):
    """What a submission and a project's model have in common."""

    endpoint: str
    sealed_key: str
    sealed_query_secret: str
    max_new_tokens: int | None
    extra_body: Any


@sensitive_variables()
def options(
    model: StoredModel, spec: str, prompt: str, check: Callable[[str, str], None]
) -> Options | None:
    """What to load `spec` with, if `check(url, key)` finds that the operator still allows it."""
    key = keys.unseal(model.sealed_key)
    url = keys.unseal(model.sealed_query_secret) or model.endpoint
    try:
        check(url, key)
    except RefusedError as error:
        raise PredictionError(error.detail) from None
    if url:
        address, limit = guard.address_of(url), model.max_new_tokens
        return EndpointOptions(url, key, address, prompt or None, limit, model.extra_body)
    is_hf = parse_spec(spec)[0] == "hf"
    return HuggingFaceOptions(prompt or None, model.max_new_tokens) if is_hf else None


class Watch:
    """Shows a job's progress, counts tokens in `row`, and ends the calls of a cancelled job.

    It also ends those of a model that has been silent for `patience` seconds.
    """

    def __init__(self, run: Run, row: QuerySet[Any], patience: float | None = None) -> None:
        self.run, self._row, self._patience = run, row, patience or LONGEST_SILENCE_SECONDS
        self.heard = time.monotonic()
        self.done, self.total = 0, 0
        self.monitor = Monitor(
            progress=self.progress, check=self.check, is_pausing=self.is_pausing, on=self.on
        )

    def update(self, **fields: object) -> None:
        with self.run.step():
            self._row.update(**fields)

    def on(self, event: Event) -> None:
        if isinstance(event, Usage):
            self.update(
                input_tokens=F("input_tokens") + event.read,
                output_tokens=F("output_tokens") + event.written,
            )

    def progress(self, done: int, total: int) -> None:
        self.done, self.total, self.heard = done, total, time.monotonic()

    def is_pausing(self) -> bool:
        return False

    def check(self) -> None:
        self.run.progress(self.done, self.total or 1)
        if time.monotonic() - self.heard > self._patience:
            raise PredictionError(f"The model has not answered for {self._patience:,g} seconds.")
