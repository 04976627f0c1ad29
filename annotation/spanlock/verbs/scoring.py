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
    """The answer of `system` to each of `benchmark.sources`, as `spanlock predict` gets them.

    `benchmark` is anything that `load` takes. `system` is a function from a sentence to its
    correction, an object whose `correct` takes and gives a list, or a spec such as "hf:NAME".
    A function gets raw text if the data was raw, and else tokens. `raw_text` decides otherwise.

    An empty, refused or cut reply is no answer. If over 2% are, the run fails, unless you
    `allow_unanswered`. With a `journal`, a run resumes where it stopped. `monitor` follows it.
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
    """The figures of `predictions` on `benchmark`, as `spanlock score` gives them.

    `benchmark` is anything that `load` takes. `predictions` has one for each of its `sources`:
    strings, the answers of `predict`, records, or the path of a file. `column` names the column or
    key that holds them. Predictions that do not fit the sources are refused. So are answers of
    which over 2% are missing, unless you `allow_unanswered`: those count as uncorrected.

    `options` are the command's: `explain`, `gleu`, `beta`, `tokenize`, `respace`, `metric`, `mode`,
    `size`, `ignore`, `resamples`, `seed` and `jobs`. `type_tier` is its `--types`, and `progress`
    gets the steps done and in all.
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
    """Whether two systems differ, as `spanlock compare` tests it: a `Difference` for each figure.

    `first` and `second` are their reports on one benchmark, and a difference is second minus
    first. `resamples` and `seed` set the random draws. On an M2 file, the metric is `Report.f`'s.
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
