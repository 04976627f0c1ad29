"""How a model makes use of a GPU: its precision, and batches that fit its memory."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from math import ceil
from typing import Any, Generic, TypeVar

import torch

from spanlock.systems.protocol import PredictionError

T = TypeVar("T")
R = TypeVar("R")


def has_bf16(device: Any) -> bool:
    """Whether bf16 is native there. fp16 is no substitute: T5 overflows in it."""
    if device.type != "cuda":
        return False
    with torch.cuda.device(device):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))


def mixed_precision(device: Any) -> Any:
    """A context that computes in bf16 where that is native. The weights stay as they are."""
    return torch.autocast("cuda", torch.bfloat16) if has_bf16(device) else nullcontext()


class Fitting(Generic[T, R]):
    """Runs `work` on a batch: whole, or in smaller parts once the device has run out of memory."""

    def __init__(self, work: Callable[[Sequence[Sequence[T]]], R]) -> None:
        self._work = work
        self._parts = 1

    def __call__(self, batch: Sequence[T]) -> R:
        while True:
            size = ceil(len(batch) / self._parts)
            try:
                return self._work([batch[at : at + size] for at in range(0, len(batch), size)])
            except torch.OutOfMemoryError:
                if size == 1:
                    raise PredictionError(
                        "The device ran out of memory on the smallest batch."
                        " Choose a smaller model, or another device.",
                        "device",
                    ) from None
                self._parts *= 2
