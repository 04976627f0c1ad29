"""`spanlock.predict`, `score`, `evaluate` and `compare`."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from spanlock import scoring, systems
from spanlock.errors import SpanlockError
from spanlock.files.arguments import kind_of, whole
from spanlock.formats.reading import Need
from spanlock.scoring import Benchmark, Report, Settings
from spanlock.scoring.resampling import RESAMPLES, SEED, Comparison
from spanlock.scoring.scorer import Options
from spanlock.systems import Answers, Journal, Monitor
from spanlock.verbs import LOGGED
from spanlock.verbs.loading import load, opened
from spanlock.verbs.systems import AnySystem, as_system, is_system

_SETTINGS = [it.name for it in fields(Settings) if it.name != "language"]
_OPTIONS = ["explain", "gleu", *Options.__annotations__]
_BOUNDS = {"type_tier": (1, 3), "resamples": (0, 1_000_000), "seed": (0, None), "jobs": (1, None)}
_SWAPPED = "The arguments seem to be swapped. Give the benchmark first, and the predictions next."


def predict(
    benchmark: Any,
    system: AnySystem,
    *,
    raw_text: bool | None = None,
    allow_unanswered: bool = False,
    journal: Journal | None = None,
    monitor: Monitor = LOGGED,
) -> Answers:
    """Run a system on each of `benchmark.sources`, as `spanlock predict` does.

    - `benchmark`: anything that `load` takes.
    - `system`: a function from a sentence to its correction, an object whose `correct` takes and
      returns a list, or a spec such as "hf:NAME".
    - `raw_text`: True gives the system ordinary text, and False gives it tokens. By default, a
      function gets ordinary text only if the loaded data was ordinary text.
    - `allow_unanswered`: whether to accept a run in which more than 2% of the replies are empty,
      refused or cut off. Otherwise such a run raises an error.
    - `journal`: a `spanlock.systems.Journal` that saves the answers, so that a run that stopped can
      continue.
    - `monitor`: a `spanlock.systems.Monitor` that follows the run, and can cancel it.
    """
    benchmark = opened(benchmark, need=Need.SOURCES)
    language = benchmark.language
    answers = systems.predict(
        as_system(system, language, benchmark.is_raw, monitor),
        [sample.source for case in benchmark for sample in case.samples],
        raw_text=raw_text,
        language=language,
        journal=journal,
        monitor=monitor,
    )
    if not allow_unanswered:
        systems.check_answered(answers)
    return answers


def score(
    benchmark: Any,
    predictions: Any,
    *,
    column: str | None = None,
    allow_unanswered: bool = False,
    **options: Any,
) -> Report:
    """Score a system's predictions, as `spanlock score` does.

    - `benchmark`: anything that `load` takes.
    - `predictions`: one for each of `benchmark.sources`, in that order. They are strings, the
      answers of `predict`, records, or the path of a file. Predictions that do not match the
      sources are refused.
    - `column`: the column or key that contains the predictions. By default it is detected.
    - `allow_unanswered`: whether to accept predictions of which more than 2% are missing. Missing
      ones count as uncorrected.

    `options` are those that `spanlock score --help` explains: `explain`, `gleu`, `beta`,
    `tokenize`, `respace`, `metric`, `mode`, `size`, `ignore`, `resamples`, `seed` and `jobs`.
    `type_tier` is its `--types`. `progress` is called with the number of finished steps and the
    total.
    """
    if isinstance(predictions, Benchmark) or isinstance(benchmark, Answers):
        raise TypeError(_SWAPPED)
    if is_system(predictions):
        raise TypeError("These predictions are a system. To run it, use spanlock.evaluate.")
    loaded = load(benchmark)
    try:
        chosen = _options(loaded, options)
    except SpanlockError:
        if _is_benchmark(predictions):
            raise TypeError(_SWAPPED) from None
        raise
    found = loaded.read(predictions, column=column, allow_unanswered=allow_unanswered)
    return loaded.score(found, **chosen)


def evaluate(
    benchmark: Any,
    system: AnySystem,
    *,
    raw_text: bool | None = None,
    allow_unanswered: bool = False,
    **options: Any,
) -> Report:
    """Run `system` on `benchmark`, and score its answers.

    `system`, `raw_text` and `allow_unanswered` are as for `predict`, and `options` as for `score`.
    """
    if isinstance(system, Benchmark):
        raise TypeError("The second argument is a benchmark. Give it first, and the system next.")
    benchmark = load(benchmark)
    _options(benchmark, options)  # Before the system spends time or money.
    answers = predict(benchmark, system, raw_text=raw_text, allow_unanswered=allow_unanswered)
    return score(benchmark, answers, allow_unanswered=allow_unanswered, **options)


def compare(
    first: Report, second: Report, *, resamples: int = RESAMPLES, seed: int = SEED
) -> Comparison:
    """Test whether two systems differ, as `spanlock compare` does.

    `first` and `second` are their reports on the same benchmark. The result has a `Difference` for
    each figure, which is the second minus the first. `resamples` is the number of random samples
    for the intervals and p-values, and `seed` is their random seed. On an M2 file, the metric is
    the one that `Report.f` uses.
    """
    for report in (first, second):
        if not isinstance(report, Report):
            raise TypeError(f"Give two reports from score or evaluate, not {kind_of(report)}.")
    resamples, seed = whole("resamples", resamples), whole("seed", seed, 0)
    one, other = first.leading, second.leading
    if one.signature != other.signature:
        raise SpanlockError(
            f"The reports were scored differently: {one.signature} and {other.signature}."
        )
    return scoring.compare(
        one.results, other.results, beta=one.settings.beta, resamples=resamples, seed=seed
    )


def _options(benchmark: Benchmark, given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `Benchmark.score`. A benchmark that cannot be scored is refused."""
    benchmark.check_scorable()
    if unknown := [name for name in given if name not in (*_SETTINGS, *_OPTIONS)]:
        known = ", ".join((*_SETTINGS, *_OPTIONS))
        raise TypeError(f"There is no option {unknown[0]!r}. Choose from: {known}.")
    for name, bounds in _BOUNDS.items():
        if name in given and not (name == "type_tier" and given[name] is None):
            whole(name, given[name], *bounds)
    settings = replace(benchmark.defaults, **{it: given[it] for it in _SETTINGS if it in given})
    return {"settings": settings, **{it: given[it] for it in _OPTIONS if it in given}}


def _is_benchmark(data: Any) -> bool:
    with suppress(SpanlockError, TypeError):
        return bool(Benchmark(data))
    return False
