"""An instruction model's yield as a writer, and its accuracy as a reviewer, on RobustGEC.

The reviewer gets released variants, which people wrote and passed, and as many planted faults.
"""

from dataclasses import replace

import click

from benchmarks.data import real_data
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import ENGLISH
from spanlock.perturbations import perturbed, recover
from spanlock.specs import load_system, name_of
from spanlock.synthetic.english_faults import slips
from spanlock.synthetic.faults import Spoiler
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.reviewer import Reviewer
from spanlock.synthetic.writer import SMALL_CHANGE, Writer
from spanlock.systems.options import HuggingFaceOptions

MOST_TOKENS = 20


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("spec")
@click.option("--cases", "size", default=20, help="Of at most 20 tokens, and with an error.")
def main(spec: str, size: int) -> None:
    released = map(Sentence.from_case, read_benchmark_path(real_data() / "robustgec"))
    fit = [it for it in released if it.source != it.target and it.source.count(" ") < MOST_TOKENS]
    sentences = list(with_locks(fit[:: len(fit) // size][:size]))
    system = load_system(spec, options=HuggingFaceOptions("{sentence}", max_new_tokens=48))

    recipe = Recipe(Writer(system, name_of(spec)), count=1)
    made = list(recipe.make(replace(it, variants=()) for it in sentences))
    print(*recipe.summary(), sep="\n")
    print(
        f"Cases that got a variant: {sum(bool(it.variants) for it in made)} of {size}", flush=True
    )

    sound, spoiled = [], []
    for sentence in sentences:
        tokens, locks = sentence.source.split(), sentence.locks or ()
        spoiler = Spoiler(tokens, locks, slips(tokens, locks), SMALL_CHANGE, ENGLISH)
        edits = recover(sentence, locks, sentence.variants[0]) or ()
        sound.append((sentence, sentence.variants[0]))
        if edits and (fault := spoiler.spoil(edits, sentence.source)):
            spoiled.append((sentence, perturbed(sentence, locks, fault.perturbation)))
    for name, pairs in {"People's variants": sound, "Planted faults": spoiled}.items():
        read = list(filter(None, Reviewer(system, ENGLISH).judge(pairs)))
        passed = sum(it.verdict.passes for it in read)
        print(f"{name}: {len(pairs)} asked, {len(read)} verdicts, {passed} passed", flush=True)


if __name__ == "__main__":
    main()
