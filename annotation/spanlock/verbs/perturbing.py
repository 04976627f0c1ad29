"""`spanlock.perturb`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from spanlock.files.arguments import kind_of, whole
from spanlock.formats.corpus.sentences import Sentence
from spanlock.scoring import Benchmark
from spanlock.specs import takes_prompt
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.methods import chosen
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.search import BUDGET, Search
from spanlock.synthetic.surround import targets_given_away
from spanlock.synthetic.writer import PROMPT, Writer
from spanlock.systems.prompts import PLACEHOLDER
from spanlock.verbs import LOGGED, log
from spanlock.verbs.loading import load
from spanlock.verbs.systems import AnySystem, as_system, name_for


def perturb(
    benchmark: Any,
    *,
    variants: int = 5,
    seed: int = 0,
    method: str | Sequence[str] = (),
    writer: AnySystem | Writer | None = None,
    prompt: str | None = None,
    against: AnySystem | Sequence[AnySystem | Corrector] = (),
    budget: int = BUDGET,
    keep: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    tell: Callable[[str], None] = log.warning,
) -> Benchmark:
    """Make a new benchmark with automatic variants, as `spanlock perturb` does.

    - `benchmark`: anything that `load` takes.
    - `variants`: the number of variants per case. A sentence for which fewer pass the checks goes
      into the result's `left_out`.
    - `seed`: the random seed. The same seed gives the same variants.
    - `method`: "rules", "mlm", "llm" or "surround", or a list of them for an even mix. The default
      is "llm" if there is a `writer`, otherwise "rules" in English and "surround" in other
      languages.
    - `writer`: a system, as for `predict`, that answers with a rewritten sentence.
    - `prompt`: what the writer is asked. It can contain {sentence}, {target}, {task} and
      {language}. By default, "hf:" and "openai:" models get Spanlock's own prompt, and any other
      writer gets only the sentence.
    - `against`: one or more systems. Spanlock searches for variants that change their corrections.
    - `budget`: how many times that search may call each system per case.
    - `keep`: whether a case keeps its existing variants, and gets only the missing ones.
    - `progress`: is called with the number of finished sentences and the total.
    - `tell`: is called with each line of the summary. By default the lines are logged.
    """
    benchmark = load(benchmark)
    sentences = benchmark.corpus(lambda problem: tell(str(problem)))
    recipe = recipe_for(benchmark, variants, seed, method, writer, prompt, against, budget, keep)
    made = []
    for sentence in recipe.make(sentences):
        made.append(sentence)
        progress(len(made), len(sentences))
    for line in recipe.summary():
        tell(line)
    result: Benchmark = benchmark.holding(recipe.usable(sentences, made))
    stayed = set(map(id, result.sentences))
    left_out = [old for old, new in zip(sentences, made, strict=True) if id(new) not in stayed]
    result.left_out = [sentence.case for sentence in left_out]
    for line in _shortfalls(result.sentences, left_out, recipe.count):
        tell(line)
    return result


def recipe_for(
    benchmark: Benchmark,
    variants: int,
    seed: int,
    method: str | Sequence[str],
    writer: AnySystem | Writer | None,
    prompt: str | None,
    against: AnySystem | Sequence[AnySystem | Corrector],
    budget: int,
    keep: bool = False,
) -> Recipe:
    """Check the arguments of `perturb`, and load its systems."""
    count, seed = whole("variants", variants, 1), whole("seed", seed)
    if not isinstance(method, str | list | tuple):
        raise TypeError(f"`method` must be a name or a list of names, not {kind_of(method)}.")
    chosen(method, benchmark.language, has_writer=writer is not None)
    if prompt is not None and (writer is None or not isinstance(prompt, str)):
        raise TypeError("`prompt` must be a string, and needs a `writer`.")
    if writer is not None and not isinstance(writer, Writer):
        system = as_system(writer, benchmark.language, benchmark.is_raw, LOGGED, PLACEHOLDER)
        default = PROMPT if isinstance(writer, str) and takes_prompt(writer) else PLACEHOLDER
        writer = Writer(system, name_for(writer), prompt or default, monitor=LOGGED)
    systems = against if isinstance(against, list | tuple) else [against]
    targets, seen = [as_corrector(it, benchmark) for it in systems], Counter[str]()
    for number, target in enumerate(targets, 1):
        seen[target.name] += 1
        target.name += f" ({number})" if seen[target.name] > 1 else ""
    search = Search(targets, whole("budget", budget, 2), seed) if targets else None
    return Recipe(method, search, count, seed, writer=writer, keep=keep)


def as_corrector(given: Any, benchmark: Benchmark, raw_text: bool | None = None) -> Corrector:
    """`raw_text` overrides the kind of text that the system gets."""
    if isinstance(given, Corrector):
        return given
    system = as_system(given, benchmark.language, benchmark.is_raw, LOGGED)
    return Corrector(system, name_for(given), benchmark.language, raw_text, monitor=LOGGED)


def _shortfalls(
    kept: Sequence[Sentence], left_out: Sequence[Sentence], count: int
) -> Iterator[str]:
    if left_out:
        yield (
            f"Left out {len(left_out):,} of {len(kept) + len(left_out):,} sentences, for which"
            f" fewer than {count} variants passed the checks: {_places(left_out)}"
        )
    if short := [sentence for sentence in kept if len(sentence.variants) < count]:
        yield (
            f"Kept {len(short):,} cases that still have fewer than {count} variants:"
            f" {_places(short)}"
        )
    if given_away := targets_given_away(kept):
        yield (
            f"The corrected targets of {given_away:,} cases are neighbours in other cases, because"
            " too few sentences have no error. Those targets cannot be hidden."
        )


def _places(sentences: Sequence[Sentence]) -> str:
    places = ", ".join(it.id or f"line {it.line}" for it in sentences[:5])
    return f"{places}{', …' if sentences[5:] else '.'}"
