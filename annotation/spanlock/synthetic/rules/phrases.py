"""Model-written patterns of phrases and clauses. Words of the thesaurus's groups fill them."""

import re
from collections.abc import Sequence
from random import Random

from spanlock.checks import lexicon
from spanlock.synthetic.rules.thesaurus import group

DEGREES = ("very", "really", "quite", "rather", "extremely", "particularly", "truly", "incredibly")
TIMES = ("last {weekday}", "in {year}", "{count} years ago", "one {weekday} in {month}")
PLACES = ("in {country}", "in cities like {city}", "in {country} and {country}")
ADDRESSES = (", {man}", ", {woman}")
REFERENCES = ("( see page {number} )", "( see section {number} )")
OPENINGS = (
    "according to {someone} ,",
    "{someone} says that",
    "{someone} told me that",
    "as {someone} pointed out ,",
    "{someone} believes that",
)
CLOSINGS = (
    ", according to {someone}",
    ", as {someone} explained in {year}",
    ", or so {someone} says",
    ", although {someone} disagrees",
)
# For a sentence about "I" or "we".
OWN_OPENINGS = ("as I told {someone} ,", "as {someone} knows ,")
OWN_CLOSINGS = (
    ", as I told {someone}",
    ", as {someone} knows",
    ", whatever {someone} may think",
)
# Each holds several things that a corrector may stumble on: brackets, digits, rare words, names,
# quotes, symbols, capitals and letters outside ASCII.
ASIDES = (
    "( see the marginalia on page {number} at www.example.com )",
    "( according to a well-known gazetteer of {year} )",
    "( see the author 's errata in Appendix {number} , part 2 )",
    '( as the " Lilliputian " anecdote of {year} shows )',
    "( as a perspicacious café owner told the BBC in {year} )",
    "[ see addendum {number} : the UNESCO compendium ]",
    "( or so {number} % of the cognoscenti say )",
    "( an amanuensis said so in a café in {year} ; others agree )",
)
# Words that do the same job, after the relations to their head in which they do it.
EQUIVALENTS = tuple(
    (relations, tuple(members.split(", ")))
    for relations, members in (
        ("opening", "however, nevertheless, even so, all the same, having said that"),
        ("opening", "also, moreover, furthermore, in addition, besides, what is more"),
        ("opening", "therefore, thus, hence, consequently, as a result, for this reason"),
        ("opening", "in conclusion, to sum up, in short, all in all, on the whole"),
        ("opening", "first, firstly, first of all, to begin with"),
        ("opening", "in my opinion, in my view, from my point of view, as I see it"),
        ("opening", "in fact, indeed, actually, as a matter of fact"),
        ("opening", "nowadays, these days, at present"),
        ("opening", "for example, for instance"),
        ("mark", "although, though"),
        ("aux", "may, might"),
        ("advmod", "very, extremely, incredibly, remarkably, exceptionally"),
        ("amod", "many, numerous, a lot of, plenty of, a great many"),
        ("nsubj dobj pobj", "everyone, everybody"),
        ("nsubj dobj pobj", "someone, somebody"),
    )
)
QUALIFYING = lexicon.word_set(
    "it so too how as the very not even these those their its his her my our"
)
_CHOICES = {
    "someone": (
        "my {relative}",
        "a {profession} from {city}",
        "one {profession}",
        "{man}",
        "{woman}",
    ),
    "year": tuple(map(str, range(1985, 2020))),
    "number": tuple(map(str, range(3, 100))),
    "count": ("two", "three", "four", "five", "six", "ten"),
}


def filled(patterns: Sequence[str], rng: Random, count: int = 5) -> list[str]:
    """`count` phrases, each from one of `patterns`. No pattern comes again before all have come."""
    order = rng.sample(patterns, len(patterns))
    return [_fill(order[at % len(order)], rng) for at in range(count)]


def _fill(pattern: str, rng: Random) -> str:
    def choose(slot: re.Match[str]) -> str:
        word = _fill(rng.choice(_CHOICES.get(slot["name"]) or group(slot["name"])), rng)
        return f"{lexicon.article_for(word) or 'a'} {word}" if slot["article"] else word

    return re.sub(r"(?P<article>\ba )?\{(?P<name>\w+)\}", choose, pattern)
