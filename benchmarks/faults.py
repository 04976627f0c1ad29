"""A sample of planted faults to read, and the share of cases that can get one.

Each fault is printed as its spoiled target, a tab, and the sound target. The method was tuned on
the first half of each corpus, so the sample is from the second half.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Sequence

from benchmarks.data import real_data
from spanlock.checks import Limits
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import read
from spanlock.languages import Language, get_language
from spanlock.locks import Lock, derive_target
from spanlock.synthetic import english_faults
from spanlock.synthetic.faults import Fault, Slip, Spoiler
from spanlock.synthetic.mistakes import MAX_SENTENCES, Mistakes

CORPORA = {
    "en": "corpora/bea19-dev.m2",
    "uk": "languages/uk/valid.m2",
    "zh": "languages/zh/MuCGEC_dev.txt",
}
DEFAULT_LIMITS = Limits(max_edits=4, max_tokens=12)
SMALL_PROJECTS, DRAWS = (30, 200), 10

Finder = Callable[[Sequence[str], Sequence[Lock]], list[Slip]]


def spoil(sentence: Sentence, find: Finder, language: Language, seed: int) -> Fault | None:
    tokens, locks = sentence.source.split(), sentence.locks or ()
    spoiler = Spoiler(tokens, locks, find(tokens, locks), DEFAULT_LIMITS, language)
    return spoiler.spoil((), f"{seed} {sentence.source}")


def kind_of(sentence: Sentence, fault: Fault | None, by_rules: bool) -> str:
    if fault is None:
        return "none"
    if by_rules:
        return fault.kind
    (edit,) = fault.perturbation
    right = "".join(sentence.source.split()[edit.start : edit.end])
    if not edit.text:
        return "omission"
    return "swap" if sorted(right) == sorted("".join(edit.tokens)) else "learner's misspelling"


def report(title: str, kinds: Counter[str]) -> None:
    shares = (f"{kind} {count / kinds.total():.0%}" for kind, count in sorted(kinds.items()))
    print(f"{title}: {', '.join(shares)}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=CORPORA, default="en")
    parser.add_argument("--no-rules", action="store_true", help="Treat English as any language.")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    language, rng = get_language(options.language), random.Random(options.seed)
    by_rules = language.is_english and not options.no_rules
    path = real_data() / CORPORA[language.code]
    corpus = list(with_locks(read([path], CorpusOptions(language=language.code))))

    def faults(project: Sequence[Sentence]) -> list[tuple[Sentence, Fault | None]]:
        learned = None if by_rules else Mistakes(project[:MAX_SENTENCES], language)
        find = learned.slips if learned else english_faults.slips
        return [(it, spoil(it, find, language, options.seed)) for it in project]

    held_out = faults(corpus)[len(corpus) // 2 :]
    sample = rng.sample([(it, fault) for it, fault in held_out if fault], options.faults)
    for sentence, fault in sample:
        spoiled = derive_target(sentence.source.split(), sentence.locks or (), fault.perturbation)
        print(language.show(" ".join(spoiled)), language.show(sentence.target), sep="\t")
    report("The sample", Counter(kind_of(*it, by_rules) for it in sample))
    report(f"{len(corpus):,} sentences", Counter(kind_of(*it, by_rules) for it in held_out))
    for size in SMALL_PROJECTS:
        projects = (rng.sample(corpus[len(corpus) // 2 :], size) for _ in range(DRAWS))
        made = (it for project in projects for it in faults(project))
        report(f"{size} sentences", Counter(kind_of(*it, by_rules) for it in made))


if __name__ == "__main__":
    main()
