"""Groups of names and of people, any member of which can stand for another."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from likeness import vectors
from vocabulary import PEOPLE, Vocabulary
from wordnet import INSTANCE_OF, WordNet

from spanlock.checks.lexicon import frequency, is_name

WRITTEN = {
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "month": "January February March April June July August September October November December",
    "nationality": "English French Spanish Chinese German Italian Japanese Russian Greek Korean",
}
CONTINENTS = ("European", "Asian", "African", "South American", "North American")
# What the members are kinds of in WordNet, some typical ones, and how many to take.
DERIVED = {
    "relative": (["relative", "friend", "associate"], "uncle aunt cousin sister grandfather", 14),
    "profession": (["person"], "teacher lawyer engineer journalist biologist architect", 44),
    "city": (["city"], "London Paris Tokyo Madrid Chicago Sydney Delhi", 70),
    "country": ([f"{it} country" for it in CONTINENTS], "France Brazil India Spain Japan", 50),
}
MEN, WOMEN = "John Peter David Robert Paul Tom", "Mary Anna Sarah Emma Lucy Maria Helen Alice"


def groups(words: Vocabulary) -> dict[str, list[str]]:
    found = {name: members.split() for name, members in WRITTEN.items()}
    for name, (kinds, typical, size) in DERIVED.items():
        members = _members(words, kinds, are_names=typical[0].isupper())
        found[name] = _most_typical([*members, *typical.split()], typical, size)
    names = _most_typical(_first_names(words.wordnet), f"{MEN} {WOMEN}", 110)
    meanings, towards_women = vectors(names), _centre(WOMEN) - _centre(MEN)
    names.sort(key=lambda it: meanings[it] @ towards_women)
    return found | {"man": sorted(names[:35]), "woman": sorted(names[-24:])}


def _members(words: Vocabulary, kinds: Iterable[str], *, are_names: bool) -> Iterator[str]:
    above = set(map(words.wordnet.main_sense, kinds))
    for noun in (word for word, pos in words.keys if pos == "NOUN" and frequency(word) >= 3.3):
        sense = words.wordnet.main_sense(noun)
        if not sense.ancestors() & above:
            continue
        if not are_names:
            yield from [noun] * (sense.field == PEOPLE and words.is_usable((noun, "NOUN")))
        # A name in the plural needs "the".
        elif sense.words[0] == noun.title() and is_name(noun) and not noun.endswith("s"):
            yield from [noun.title()] * bool(sense.links[INSTANCE_OF])


def _first_names(wordnet: WordNet) -> list[str]:
    people = (it for it in wordnet.synsets if it.field == PEOPLE and it.links[INSTANCE_OF])
    counts = Counter(
        first for it in people for first in {name.split()[0] for name in it.words if " " in name}
    )
    repeated = (it for it, count in counts.items() if count >= 2 and it.isalpha())
    return [it for it in repeated if is_name(it) and frequency(it) >= 3.8]


def _most_typical(words: Iterable[str], typical: str, size: int) -> list[str]:
    meanings, centre = vectors(sorted(set(words))), _centre(typical)
    return sorted(sorted(meanings, key=lambda it: -meanings[it] @ centre)[:size])


def _centre(words: str) -> np.ndarray:
    return np.mean(list(vectors(words.split()).values()), axis=0)
