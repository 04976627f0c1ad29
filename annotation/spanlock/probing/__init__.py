"""Is a corrector stable on its owner's own text? It needs neither variants nor references."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import Inputs, Need, Rows, read
from spanlock.languages import get_language
from spanlock.probing import saving
from spanlock.probing.result import Probe
from spanlock.probing.running import run
from spanlock.probing.text import Text
from spanlock.specs import load_system, name_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.methods import chosen
from spanlock.synthetic.recipes import Recipe
from spanlock.systems.protocol import System

__all__ = ["probe"]

AnySystem = Callable[[str], str] | System | str


def probe(
    sentences: Iterable[str | tuple[str, str | None]] | str | PathLike[str],
    system: AnySystem,
    baseline: AnySystem | None = None,
    *,
    min_strict_crs: float | None = None,
    method: str | Sequence[str] = (),
    variants: int = 5,
    seed: int = 0,
    language: str | None = None,
    save: str | PathLike[str] | None = None,
) -> Probe:
    """As `spanlock probe`.

    `sentences` is a file, or sentences, each alone or with its correction. A system is a function
    from a sentence to its correction, an object with `correct`, or a spec. A function gets raw text
    if the sentences are raw. `save` is a JSONL file for the variants, to give as `sentences` later.
    `method` is `rules`, `mlm` or `surround`, or several of them. The default is `surround`, with
    `rules` in English. `language` is a BCP 47 code; without it, the text is read in the language
    that it is plainly in.
    """
    inputs: Inputs
    if isinstance(sentences, str | PathLike):
        inputs = [Path(sentences)]
    else:
        pairs = ((it, None) if isinstance(it, str) else it for it in sentences)
        inputs = Rows([pair for pair in pairs if pair[0].strip()], "the sentences")
    text = Text.of(read(inputs, CorpusOptions(language=language), need=Need.ANY))

    def corrector(given: AnySystem) -> Corrector:
        spoken = get_language(text.language)
        if isinstance(given, str):
            return Corrector(load_system(given, language=spoken), name_of(given), spoken)
        name = getattr(given, "__name__", type(given).__name__)
        loaded = given if isinstance(given, System) else _Function(given, text.is_raw)
        return Corrector(loaded, name, spoken)

    recipe = Recipe(
        chosen(method, get_language(text.language), probes=True), count=variants, seed=seed
    )
    correctors = [corrector(given) for given in (system, baseline) if given is not None]
    result = run(text, correctors, recipe, min_strict_crs)
    if save:
        saving.save(Path(save), result)
    return result


@dataclass(frozen=True, slots=True)
class _Function:
    function: Callable[[str], str]
    raw_text: bool

    def correct(self, sentences: Sequence[str], /) -> Iterable[str]:
        return map(self.function, sentences)
