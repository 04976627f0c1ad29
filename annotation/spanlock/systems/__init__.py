"""Systems that correct sentences, and the loop that runs one over a benchmark."""

from spanlock.systems.journal import Journal
from spanlock.systems.protocol import Answer, Flaw, Monitor
from spanlock.systems.run import predict

__all__ = [
    "Answer",
    "Flaw",
    "Journal",
    "Monitor",
    "predict",
]
