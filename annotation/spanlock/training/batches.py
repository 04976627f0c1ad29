"""Cases as numbers, and padded batches of them. An original is encoded once for all variants."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch

from spanlock.training.alignment import Link

IGNORE = -100


@dataclass(frozen=True, slots=True)
class Sample:
    """One encoded sentence.

    `inputs` are the model's, such as `input_ids`. `labels` has the right class for each output
    position. A variant's `links` pair output positions of its original with its own.
    """

    inputs: Mapping[str, Sequence[int]]
    labels: Sequence[int]
    links: Sequence[Link] = ()

    @property
    def length(self) -> int:
        return max(len(self.inputs["input_ids"]), len(self.labels))


Group = Sequence[Sample]
"""An original, then its variants, if it has any."""


@dataclass(frozen=True, slots=True)
class Batch:
    """Padded `inputs` and `labels`, with one sample per row.

    Each row of `links` has four numbers: an original's row and position, then a variant's.
    """

    inputs: dict[str, torch.Tensor]
    labels: torch.Tensor
    links: torch.Tensor


def collate(groups: Sequence[Group], pad_id: int, device: torch.device | str = "cpu") -> Batch:
    """One batch of `groups` on `device`, padded on the right with `pad_id`.

    It has an `attention_mask`, and its links are numbered by row.
    """

    def padded(rows: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
        width = max(map(len, rows))
        filled = [[*row, *[filler] * (width - len(row))] for row in rows]
        return torch.tensor(filled, dtype=torch.long, device=device)

    samples: list[Sample] = []
    links: list[tuple[int, int, int, int]] = []
    for group in groups:
        first = len(samples)
        for row, sample in enumerate(group, first):
            links += [(first, here, row, there) for here, there in sample.links]
        samples += group
    inputs = {
        name: padded([s.inputs[name] for s in samples], pad_id if name == "input_ids" else 0)
        for name in samples[0].inputs
    }
    inputs["attention_mask"] = padded([[1] * len(s.inputs["input_ids"]) for s in samples], 0)
    labels = padded([sample.labels for sample in samples], IGNORE)
    return Batch(inputs, labels, torch.tensor(links, dtype=torch.long, device=device).view(-1, 4))


def by_length(groups: Sequence[Group], tokens: int, seed: str) -> list[list[Group]]:
    """Batches of groups of like length, in random order, each within `tokens` once padded.

    A group that is too large by itself is a batch of its own. The seed changes who meets whom and
    the order, never the number of batches.
    """
    rng = random.Random(seed)
    sizes = [(max(sample.length for sample in group), len(group)) for group in groups]
    batches: list[list[Group]] = []
    rows = 0
    for index in sorted(range(len(groups)), key=lambda index: (sizes[index], rng.random())):
        width, height = sizes[index]
        if not batches or (rows + height) * width > tokens:
            batches.append([])
            rows = 0
        batches[-1].append(groups[index])
        rows += height
    rng.shuffle(batches)
    return batches
