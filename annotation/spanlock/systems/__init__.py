"""Systems that correct sentences, and the runner that makes every call to one."""

from spanlock.systems.events import Monitor
from spanlock.systems.journal import Journal
from spanlock.systems.protocol import Answer, Flaw
from spanlock.systems.run import Answers, check_answered, predict
from spanlock.systems.runner import AnswerStore, Runner

__all__ = [
    "Answer",
    "AnswerStore",
    "Answers",
    "Flaw",
    "Journal",
    "Monitor",
    "Runner",
    "check_answered",
    "predict",
]
