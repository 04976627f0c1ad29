"""The loss of context perturbation robust training (CPR)."""

from typing import NamedTuple

import torch
from torch.nn import functional

from spanlock.training.batches import IGNORE


class Loss(NamedTuple):
    """The parts of the loss, as scalars in nats per position.

    `nll` is the negative log-likelihood, `kl` the KL divergence, and `total` is `nll + weight *
    kl`.
    """

    total: torch.Tensor
    nll: torch.Tensor
    kl: torch.Tensor


def cpr_loss(
    logits: torch.Tensor, labels: torch.Tensor, links: torch.Tensor, weight: float = 1.0
) -> Loss:
    """Negative log-likelihood, plus `weight` times the two-way KL divergence at the links.

    `logits` is (rows, positions, classes); `labels` and `links` are those of a `Batch`. The first
    term is a mean over labelled positions. The second is the mean over links of
    (KL(p‖q) + KL(q‖p)) / 2, and its gradient flows into both the original and the variant.
    """
    if logits.shape[:-1] != labels.shape:
        raise ValueError(f"logits {tuple(logits.shape)} do not fit labels {tuple(labels.shape)}")
    log_p = logits.to(torch.promote_types(logits.dtype, torch.float32)).log_softmax(-1)
    summed = functional.nll_loss(
        log_p.flatten(0, 1), labels.flatten(), ignore_index=IGNORE, reduction="sum"
    )
    nll = summed / (labels != IGNORE).sum().clamp(min=1)
    # A class that is masked with -inf on both sides must add 0, and not NaN.
    floor = torch.finfo(log_p.dtype).min
    original = log_p[links[:, 0], links[:, 1]].clamp(min=floor)
    variant = log_p[links[:, 2], links[:, 3]].clamp(min=floor)
    kl = ((original.exp() - variant.exp()) * (original - variant)).sum() / (2 * max(len(links), 1))
    return Loss(nll + weight * kl, nll, kl)
