"""Systems that correct sentences, and the loop that runs one over a benchmark."""

from spanlock.systems.journal import Journal
from spanlock.systems.protocol import Answer, Flaw, Identity, Monitor, PredictionError, System
from spanlock.systems.run import predict

__all__ = [
    "Answer",
    "Flaw",
    "Identity",
    "Journal",
    "Monitor",
    "PredictionError",
    "System",
    "predict",
]
