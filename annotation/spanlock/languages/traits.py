"""What kind of change an edit is: the buckets of the paper's analyses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from spanlock.edits import Action, Edit, Span, Tokens, apply, position
from spanlock.extraction import parse
from spanlock.languages import ENGLISH, Language
from spanlock.perturbations.neighbours import SURROUND, is_neighbour, parted

NO_ERROR = "no error"
# Each bucket with the least value that it takes. Zipf 3 is once in a million words, 4 ten times.
DISTANCES = {"0": 0, "1": 1, "2": 2, "3–5": 3, "6–10": 6, "11+": 11}
FREQUENCIES = {"rare": 0, "uncommon": 3, "common": 4, "very common": 5}


@dataclass(frozen=True, slots=True)
class Traits:
    """`frequency` is empty unless a word took another's place.

    `action` is an `Action`, or `SURROUND` for a neighbouring sentence, which has no other trait.
    """

    action: str
    part_of_speech: str
    distance: str
    frequency: str


def distance(edits: Iterable[Span], locks: Sequence[Span]) -> str:
    """The bucket of the tokens between the edits and the nearest error."""
    if not locks:
        return NO_ERROR
    gaps = [edit.distance(lock) for edit in edits for lock in locks]
    return _bucket(min(gaps), DISTANCES) if gaps else ""


def frequency(edits: Iterable[Edit], language: Language = ENGLISH) -> str:
    """The bucket of the rarest word that took another's place."""
    replacements = (
        [word for word in edit.tokens if any(map(str.isalpha, word))]
        for edit in edits
        if edit.action is Action.REPLACE
    )
    values = map(language.frequency, filter(None, replacements))
    scale = [value for value in values if value is not None]
    return _bucket(min(scale), FREQUENCIES) if scale else ""


def describe(
    tokens: Sequence[str],
    locks: Sequence[Span],
    perturbations: Sequence[Sequence[Edit]],
    language: Language = ENGLISH,
) -> list[list[Traits]]:
    """The traits of each edit of each variant of one original.

    The part of speech is that of the phrase's head: in the original for words that were replaced
    or deleted, and in the variant for new ones. Only English is parsed: in other languages it
    is that of the first word, or empty without a spaCy pipeline.
    """
    return describe_all([(tokens, locks, perturbations)], language)[0]


def describe_all(
    originals: Sequence[tuple[Sequence[str], Sequence[Span], Sequence[Sequence[Edit]]]],
    language: Language = ENGLISH,
) -> list[list[list[Traits]]]:
    """`describe` for each of many originals, whose sentences are parsed together."""
    numbers: dict[Tokens, int] = {}
    for tokens, _, perturbations in originals:
        inserting = (
            it for it in perturbations if any(edit.is_gap for edit in parted(tokens, it)[1])
        )
        for sentence in (tuple(tokens), *(apply(tokens, edits) for edits in inserting)):
            numbers.setdefault(sentence, len(numbers))
    head = _heads(list(numbers), language)

    def of(tokens: Sequence[str], locks: Sequence[Span], edits: Sequence[Edit]) -> list[Traits]:
        traits, offset = [], 0
        for edit in sorted(edits, key=position):
            start, offset = edit.start + offset, offset + edit.growth
            if is_neighbour(tokens, edit):
                traits.append(Traits(SURROUND, "", "", ""))
                continue
            if edit.is_gap:
                tag = head(numbers[apply(tokens, edits)], start, start + edit.growth)
            else:
                tag = head(numbers[tuple(tokens)], edit.start, edit.end)
            traits.append(
                Traits(edit.action, tag, distance([edit], locks), frequency([edit], language))
            )
        return traits

    return [[of(tokens, locks, edits) for edits in found] for tokens, locks, found in originals]


def _heads(sentences: Sequence[Tokens], language: Language) -> Callable[[int, int, int], str]:
    """Gives the tag of a phrase, by the number of its sentence, its start and its end."""
    if language.is_english:
        docs = list(parse(sentences))
        return lambda number, start, end: docs[number][start:end].root.pos_
    texts = [" ".join(sentence) for sentence in sentences]
    tags = list(language.parts_of_speech(texts, jobs=1))
    return lambda number, start, end: tags[number][start]


def _bucket(value: float, floors: Mapping[str, int]) -> str:
    return [label for label, floor in floors.items() if value >= floor][-1]
