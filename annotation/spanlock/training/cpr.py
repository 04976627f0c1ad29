"""Context perturbation robust training, for a training loop of your own.

groups = [seq2seq_group(case, tokenizer) for case in cases]
batch = collate(groups[:8], tokenizer.pad_token_id)
logits = model(**batch.inputs, labels=batch.labels).logits
cpr_loss(logits, batch.labels, batch.links, weight=1.0).total.backward()
"""

from spanlock.training.batches import IGNORE, Batch, Sample, collate
from spanlock.training.encoding import seq2seq_group, tagged_group
from spanlock.training.loss import Loss, cpr_loss

__all__ = [
    "IGNORE",
    "Batch",
    "Loss",
    "Sample",
    "collate",
    "cpr_loss",
    "seq2seq_group",
    "tagged_group",
]
