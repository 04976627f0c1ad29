"""WordNet 3.0's database files, as `wndb(5)` and `senseidx(5)` describe them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_BY_LETTER = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_BY_DIGIT = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}

BROADER, NARROWER, SIMILAR, OPPOSITE, SEE_ALSO = "@", "~", "&", "!", "^"
INSTANCE_OF, USAGE, DERIVED_FROM = "@i", ";u", "\\"


@dataclass(eq=False)
class Synset:
    """One meaning. `field` is the number of its lexicographer's file, such as 18 for people."""

    pos: str
    field: int
    words: list[str]
    gloss: str
    links: dict[str, list["Synset"]] = field(default_factory=lambda: defaultdict(list), repr=False)

    def ancestors(self) -> set["Synset"]:
        """Itself, and all that it is a kind or an instance of."""
        above = [*self.links[BROADER], *self.links[INSTANCE_OF]]
        return {self}.union(*(it.ancestors() for it in above))


class WordNet:
    """`senses` gives a word's meanings by its part of speech, each with its share of the uses."""

    def __init__(self, folder: Path) -> None:
        by_offset: dict[tuple[str, str], Synset] = {}
        pointers = []
        for pos, name in FILES.items():
            for line in (folder / f"data.{name}").read_text().splitlines():
                if not line.startswith(" "):
                    offset, synset, links = _read(line, pos)
                    by_offset[pos, offset] = synset
                    pointers += [(synset, *link) for link in links]
        for synset, symbol, target in pointers:
            synset.links[symbol].append(by_offset[target])
        self.synsets = list(by_offset.values())

        weights: dict[tuple[str, str], dict[Synset, float]] = defaultdict(dict)
        for line in (folder / "index.sense").read_text().splitlines():
            key, offset, rank, count = line.split()
            word, code = key.split("%")
            pos = _BY_DIGIT[code[0]]
            # Most senses were never met in the tagged text. Their rank is then all that is known.
            weight = int(count) + 1 / int(rank)
            weights[word.replace("_", " "), pos][by_offset[pos, offset]] = weight
        self.uses = {key: sum(found.values()) for key, found in weights.items()}
        self.senses = {
            key: {synset: weight / self.uses[key] for synset, weight in found.items()}
            for key, found in weights.items()
        }

    def main_sense(self, word: str, pos: str = "NOUN") -> Synset:
        senses = self.senses[word.lower(), pos]
        return max(senses, key=senses.__getitem__)

    def texts(self) -> Iterator[str]:
        """The example sentences, and the definitions of common nouns."""
        for synset in self.synsets:
            yield from re.findall(r'"([^"]+)"', synset.gloss)
            is_technical = synset.field in (5, 8, 20, 27)  # Animals, the body, plants, substances.
            if synset.pos == "NOUN" and not is_technical and not synset.links[INSTANCE_OF]:
                yield synset.gloss.split('"')[0].strip(" ;")


def _read(line: str, pos: str) -> tuple[str, Synset, list[tuple[str, tuple[str, str]]]]:
    head, gloss = line.split("|", 1)
    offset, number, _, count, *rest = head.split()
    size = 2 * int(count, 16)
    words = [re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in rest[:size:2]]
    cells = rest[size + 1 : size + 1 + 4 * int(rest[size])]
    links = [
        (symbol, (_BY_LETTER[letter], target))
        for symbol, target, letter in zip(cells[::4], cells[1::4], cells[2::4], strict=True)
    ]
    return offset, Synset(pos, int(number), words, gloss.strip()), links
