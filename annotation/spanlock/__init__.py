"""Build and score benchmarks of context robustness in grammatical error correction.

    benchmark = spanlock.perturb(spanlock.load(rows), variants=5, seed=1)
    benchmark.save("mine.jsonl")
    report = spanlock.evaluate(benchmark, my_corrector)
    report.f, report.strict_crs

Each name is imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spanlock.errors import SpanlockError as SpanlockError
    from spanlock.scoring import Benchmark as Benchmark
    from spanlock.scoring import Report as Report
    from spanlock.verbs.auditing import audit as audit
    from spanlock.verbs.loading import load as load
    from spanlock.verbs.perturbing import perturb as perturb
    from spanlock.verbs.probing import probe as probe
    from spanlock.verbs.scoring import compare as compare
    from spanlock.verbs.scoring import evaluate as evaluate
    from spanlock.verbs.scoring import predict as predict
    from spanlock.verbs.scoring import score as score

    __version__: str

_MODULES = {
    "load": "verbs.loading",
    "perturb": "verbs.perturbing",
    "audit": "verbs.auditing",
    "predict": "verbs.scoring",
    "score": "verbs.scoring",
    "evaluate": "verbs.scoring",
    "compare": "verbs.scoring",
    "probe": "verbs.probing",
    "Benchmark": "scoring",
    "Report": "scoring",
    "SpanlockError": "errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("spanlock")
    if name not in _MODULES:
        raise AttributeError(f"module 'spanlock' has no attribute {name!r}")
    return getattr(import_module(f"spanlock.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
