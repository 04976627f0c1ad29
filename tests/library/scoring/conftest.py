import pytest

from spanlock.cases import Case, Pair, Variant

# Model-written. Each row: the source with its error in braces, its correction, and words that
# replace the last one in the variants.
ROWS = [
    ("My sister {go} to work by train", "goes", "bus ferry tram bicycle car"),
    ("We saw {a} elephant near the river", "an", "lake road village gate fence"),
    ("They have {live} here since last spring", "lived", "winter autumn summer June Easter"),
    ("I 'm good {in} chess , are n't I , Tom", "at", "Anna Omar Mei dad coach"),
    ("Two {child} were playing in the garden", "children", "street yard attic snow kitchen"),
    ("Yesterday he {buy} a loaf of bread", "bought", "rye sourdough cake wheat barley"),
    ("Please give me some {advices} about money", "advice", "rent taxes travel school health"),
    ("Nobody {know} who painted this old wall", "knows", "door boat barn chair ceiling"),
]


@pytest.fixture(scope="session")
def cases():
    """Eight cases of five variants, in two subsets."""
    found = []
    for number, (text, correction, words) in enumerate(ROWS):
        before, error, after = text.replace("}", "{").split("{")
        stem, last = after.rsplit(" ", 1)
        original, *variants = (
            (f"{before}{error}{stem} {word} .", f"{before}{correction}{stem} {word} .")
            for word in [last, *words.split()]
        )
        subset = "news" if number < 4 else "essays"
        variants = tuple(Variant(*pair) for pair in variants)
        found.append(Case(Pair(*original), variants, id=f"c{number + 1}", subset=subset))
    return found


@pytest.fixture(scope="session")
def sources(cases):
    return [sample.source for case in cases for sample in case.samples]


@pytest.fixture(scope="session")
def targets(cases):
    return [sample.target for case in cases for sample in case.samples]


@pytest.fixture(scope="session")
def wavering(sources, targets):
    """Right, except on the first variant of the first case and on all of the last case."""
    return [targets[0], sources[1], *targets[2:-6], *sources[-6:]]
