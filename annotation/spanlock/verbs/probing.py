"""`spanlock.probe`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import Need
from spanlock.probing import saving
from spanlock.probing.result import Probe
from spanlock.probing.running import run
from spanlock.probing.text import Text
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.search import BUDGET
from spanlock.synthetic.writer import Writer
from spanlock.verbs import log
from spanlock.verbs.loading import opened
from spanlock.verbs.perturbing import as_corrector, recipe_for
from spanlock.verbs.systems import AnySystem


def probe(
    sentences: Any,
    system: AnySystem | Corrector,
    baseline: AnySystem | Corrector | None = None,
    *,
    min_strict_crs: float | None = None,
    variants: int = 5,
    seed: int = 0,
    method: str | Sequence[str] = (),
    writer: AnySystem | Writer | None = None,
    prompt: str | None = None,
    against: AnySystem | Sequence[AnySystem | Corrector] = (),
    budget: int = BUDGET,
    language: str | None = None,
    raw_text: bool | None = None,
    save: str | PathLike[str] | None = None,
    tell: Callable[[str], None] = log.warning,
) -> Probe:
    """Test whether a system is stable on your own sentences, as `spanlock probe` does.

    - `sentences`: anything that `load` takes. Corrections are optional. If it is a benchmark, its
      own variants are used.
    - `system`, `raw_text`: as for `predict`.
    - `baseline`: another system, such as your last version. The probe fails if `system` is worse.
    - `min_strict_crs`: the probe fails if the strict CRS is below this percentage.
    - `language`: the BCP 47 code of the sentences. By default it is detected.
    - `save`: a JSONL file for the variants and the baseline's answers. Give it as `sentences` next
      time to use them again.

    `variants`, `seed`, `method`, `writer`, `prompt`, `against`, `budget` and `tell` are as for
    `perturb`, except that the default method for English is a mix of "rules" and "surround".
    """
    if isinstance(min_strict_crs, str):
        raise TypeError("`min_strict_crs` must be a number, not a string.")
    if min_strict_crs is not None and not 0 <= min_strict_crs <= 100:
        raise SpanlockError("`min_strict_crs` must be a percentage, from 0 to 100.")
    if save:
        _check_place(Path(save), sentences)
    benchmark = opened(sentences, options=CorpusOptions(language=language), need=Need.ANY)
    text = Text.of(benchmark.sentences)
    if benchmark.has_variants:
        method, writer, prompt, against = (), None, None, ()
    recipe = recipe_for(benchmark, variants, seed, method, writer, prompt, against, budget)
    tested = as_corrector(system, benchmark, raw_text)
    before = None if baseline is None else as_corrector(baseline, benchmark, raw_text)
    is_stale = False
    if before and before.settings and (known := saving.answers(text.sentences, before.settings)):
        is_stale = saving.are_stale(known, before)
        if not is_stale:
            tell(
                f"Using the baseline's {len(known):,} saved answers. It still gives the same"
                " answers for a sample of them."
            )
            before.remember(known)
    result = run(text, [tested, *filter(None, [before])], recipe, min_strict_crs)
    for line in recipe.summary():
        tell(line)
    if save:
        saving.save(Path(save), result, before, is_raw=benchmark.is_raw)
    return replace(result, were_answers_stale=is_stale)


def _check_place(path: Path, sentences: object) -> None:
    if not path.parent.is_dir():
        raise SpanlockError(f"There is no folder {path.parent}.")
    if isinstance(sentences, str | PathLike) and Path(sentences).resolve() == path.resolve():
        raise SpanlockError(f"`save` would overwrite the sentences in {path}. Give another name.")
