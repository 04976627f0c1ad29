"""Derive the thesaurus of the English rules from WordNet 3.0. It takes about 15 CPU minutes.

    python scripts/thesaurus/build.py /usr/share/wordnet

It needs the `suggest` extra, and Debian's wordnet-base and wordnet-sense-index.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from collocations import frames, is_graded, modifiers, partners
from groups import groups
from likeness import Fit, vectors
from substitutes import substitutes
from usage import Usage
from vocabulary import RAREST, Vocabulary
from wordnet import WordNet

from spanlock.checks.lexicon import frequency, word_set
from spanlock.extraction import parse, tokenize
from spanlock.synthetic.rules.thesaurus import Table

OUTPUT = Path(__file__).parents[2] / "annotation/spanlock/assets/thesaurus/english.tsv"
# WordNet does not mark these, but a swap to or from one can insult: "disabled", "handicapped".
SENSITIVE = word_set(
    "colored disabled dwarf handicapped homosexual insane lesbian lunatic maniac midget obese piss"
    " psychotic slave transgender transsexual madman moronic psychopath sociopath chubby fatness"
    " backside erotica pornography defecation excrete urinate urination"
)


def rows(words: Vocabulary, fit: Fit) -> Iterator[tuple[Table, str, Sequence[str]]]:
    replaced = {key: found for key in words.keys if (found := substitutes(words, fit, key))}
    replacing = {(it, pos) for (_, pos), found in replaced.items() for it in found}
    tables = {
        Table.SUBSTITUTES: {
            key: [it for it in found if it not in SENSITIVE]
            for key, found in replaced.items()
            if key[0] not in SENSITIVE
        },
        Table.FRAMES: {key: frames(words, key) for key in sorted({*replaced, *replacing})},
        Table.MODIFIERS: {key: modifiers(words, fit, key) for key in words.keys},
        Table.PARTNERS: partners(words),
    }
    for table, entries in tables.items():
        yield from ((table, " ".join(key), found) for key, found in entries.items() if found)
    people = [word for word, pos in replaced if words.is_person((word, pos))]
    graded = [word for word, pos in words.keys if pos == "ADJ" and is_graded(words, word)]
    for name, members in {**groups(words), "person": people, "graded": graded}.items():
        yield Table.GROUPS, name, members


def write(words: Vocabulary, fit: Fit) -> None:
    lines = ["\t".join([table, key, *found]) + "\n" for table, key, found in rows(words, fit)]
    OUTPUT.write_text("".join(lines), "utf-8")


def main(folder: str) -> None:
    wordnet = WordNet(Path(folder))
    usage = Usage(parse(map(tokenize, wordnet.texts())))
    known = {word for word, _ in wordnet.senses if word.isalpha() and frequency(word) >= RAREST}
    meanings = vectors(sorted(known, key=lambda word: (len(word), word)))
    write(Vocabulary(wordnet, usage, meanings), Fit())


if __name__ == "__main__":
    main(*sys.argv[1:])
