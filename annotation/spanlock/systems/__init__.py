"""Systems that correct sentences, and the loop that runs one over a benchmark."""

from spanlock.systems.protocol import Answer, Flaw, Identity, PredictionError, System

__all__ = ["Answer", "Flaw", "Identity", "PredictionError", "System"]
