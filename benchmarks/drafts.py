"""The mix of the default drafts, beside that of people's variants of the same RobustGEC cases.

For each SPEC it also gives the share of flips on both, with people's variants cleaned by the
audit. Every tenth case, from the first, was used to tune the rules. They are left out.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import click

from benchmarks.data import real_data
from spanlock.cases import Case
from spanlock.checks.audit import audit, clean
from spanlock.edits import Action
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.release.splits import Splits, assign_splits
from spanlock.languages.traits import DISTANCES, FREQUENCIES, describe_all
from spanlock.perturbations import recover
from spanlock.scoring.consistency import perturbation_of
from spanlock.scoring.scorer import score
from spanlock.specs import load_system, name_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe

PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADV", "PROPN", "NUM")


def mix(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Percentages. Each perturbation is found by comparing the texts, whoever wrote the variant."""
    originals = [
        (
            it.source.split(),
            it.locks or (),
            [
                perturbation_of(it, it.locks or (), variant)
                for variant in it.variants
                if recover(it, it.locks or (), variant)
            ],
        )
        for it in sentences
    ]
    variants = [edits for _, _, found in originals for edits in found]
    traits = [edit for case in describe_all(originals) for variant in case for edit in variant]
    strings = Counter(edit.text.lower() for edits in variants for edit in edits if edit.text)
    replaced = [it for it in traits if it.action is Action.REPLACE]
    several = (sum(word.isalnum() for it in edits for word in it.tokens) > 1 for edits in variants)

    def shares(name: str, found: Sequence[str], labels: Sequence[str]) -> dict[str, float]:
        counts = Counter(filter(None, found))
        return {f"{name} {label}": 100 * counts[label] / counts.total() for label in labels}

    return {
        "Sentences with five variants": 100
        * sum(len(it.variants) == 5 for it in sentences)
        / len(sentences),
        "Distinct new strings": 100 * len(strings) / strings.total(),
        "The commonest new string": 100 * max(strings.values()) / strings.total(),
        "Several new words": 100 * sum(several) / len(variants),
        **shares("Action:", [it.action for it in traits], list(Action)),
        **shares("Replaced:", [it.part_of_speech for it in replaced], PARTS_OF_SPEECH),
        **shares("New word:", [it.frequency for it in replaced], list(FREQUENCIES)),
        **shares("Distance:", [it.distance for it in traits], list(DISTANCES)),
    }


def flips(system: Corrector, cases: Sequence[Case]) -> str:
    sources = [sample.source for case in cases for sample in case.samples]
    overall = score(cases, system.outputs(sources), resamples=0).overall
    count, total = overall.causes["flip"], overall.scores.variants
    return f"{count / total:.1%} ({count} of {total:,})"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option("--split", help="Take only this split of the CPR experiment, such as `test`.")
@click.option("--every", default=9, help="Take every Nth case.")
def main(specs: Sequence[str], split: str | None, every: int) -> None:
    cases = read_benchmark_path(real_data() / "robustgec")
    splits = assign_splits(cases, Splits(train=60, dev=20, test=20))
    chosen = enumerate(zip(cases, splits, strict=True))
    cases = [case for at, (case, its) in chosen if at % 10 and split in (None, its)][::every]
    people = list(with_locks(map(Sentence.from_case, cases)))
    drafts = list(Recipe().make(replace(it, variants=()) for it in people))
    print(f"| {len(cases)} cases | People | Drafts |")
    theirs, ours = mix(people), mix(drafts)
    for name in theirs:
        print(f"| {name} | {theirs[name]:.1f}% | {ours[name]:.1f}% |")
    if specs:
        print("| System | Flips on people's variants | On the drafts |")
        cleaned = clean(cases, list(audit(cases))).cases
    for spec in specs:
        system = Corrector(load_system(spec), name_of(spec))
        shares = (flips(system, it) for it in (cleaned, [it.case for it in drafts]))
        print(f"| {system.name} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
