"""Model-written English sentences without an error. They show false alarms without references."""

from importlib.resources import files

from spanlock.cases import Case, Pair
from spanlock.scoring import CaseResult, Settings
from spanlock.scoring.scorer import score
from spanlock.scoring.settings import Respace, Tokenize
from spanlock.synthetic.correctors import Corrector


def sentences() -> list[str]:
    return (files("spanlock") / "assets/correct.txt").read_text("utf-8").splitlines()


def results(system: Corrector, baseline: Corrector) -> list[tuple[CaseResult, CaseResult]]:
    """What both do on each sentence."""
    sources = sentences()
    cases = [Case(Pair(source, source), ()) for source in sources]
    settings = Settings(tokenize=Tokenize.NONE, respace=Respace.NEVER)
    both = (
        score(cases, it.outputs(sources), settings=settings, resamples=0).results
        for it in (system, baseline)
    )
    return list(zip(*both, strict=True))
