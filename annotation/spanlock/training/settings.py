"""What decides the outcome of a run, and what a run reports. Neither needs torch."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Start:
    """The model to start from: an encoder, a tagger or a seq2seq model, by name or folder.

    A new tagger learns at most `tags` tags. The other two fields are for a seq2seq model, and
    mean what they mean to `spanlock predict`.
    """

    model: str
    tags: int = 1000
    prompt: str | None = None
    raw_text: bool = True


@dataclass(frozen=True, slots=True)
class Settings:
    """`batch_tokens` counts subwords, with padding. `epochs` may be a fraction."""

    epochs: float = 3.0
    learning_rate: float = 5e-5
    batch_tokens: int = 2048
    kl_weight: float = 1.0
    dropout: bool = True
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Step:
    """One update, counted from 1, with the two terms of its loss."""

    number: int
    total: int
    nll: float
    kl: float
