"""Broken correctors, and honestly better or equal ones, all built from a real one."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import count
from random import Random
from zlib import crc32

from wordfreq import zipf_frequency

Corrector = Callable[[str], str]

COMMON = "really very good people think time also many important friend school because new"
# A sentence may follow another, and an honest corrector treats it the same there.
OPENING = r"(?:^|(?<=[.!?] ))"
LINKERS = "However|Nevertheless|Nonetheless|Therefore|Moreover|Finally|Firstly"
PHRASES = "Nowadays|Also|In my opinion|Unfortunately|In addition|First of all"
# Mistakes that learners often make, and that are mistakes anywhere.
MISTAKES = {
    r"\b(information|advice|homework|equipment|furniture)s\b": r"\1",
    r"\b(everyone|everybody|he|she) have\b(?! to be)": r"\1 has",
    r"\bpeople (is|was)\b": "people are",
    rf"{OPENING}({LINKERS}|For example|In conclusion) (?=\w)": r"\1, ",
    rf"{OPENING}({PHRASES}) (?!to)(?=\w)": r"\1, ",
    r"\b(discuss|discussed) about\b": r"\1",
    r"\bdepends of\b": "depends on",
}


def broken(real: Corrector, seed: int, size: int) -> dict[str, Corrector]:
    """Correctors that are worse than `real`, by what they do. `size` counts the sentences."""
    rng, calls = Random(seed), count()

    def gives_up(when: Callable[[str], object]) -> Corrector:
        return lambda text: text if when(text) else real(text)

    def then(pattern: str, new: str, times: int = 0) -> Corrector:
        return lambda text: re.sub(pattern, new, real(text), count=times)

    def rewrites(edit: Callable[[int, str, str], str]) -> Corrector:
        return lambda text: _rewritten(text, real(text), edit)

    def has_rare_word(text: str) -> bool:
        # Misspellings have no frequency to speak of, and are not meant.
        return any(1.5 < zipf_frequency(it, "en") < 3 for it in re.findall(r"[A-Za-z]+", text))

    return {
        "corrupts 13 common words": then(rf"\b({COMMON.replace(' ', '|')})\b", r"\1s"),
        "gives up at a rare word": gives_up(has_rare_word),
        "gives up at a digit": gives_up(re.compile(r"\d").search),
        "gives up at a bracket": gives_up(re.compile(r"[()]").search),
        "gives up outside ASCII": gives_up(lambda text: not text.isascii()),
        "gives up over 25 words": gives_up(lambda text: len(text.split()) > 25),
        "skips 15% at random": gives_up(lambda text: rng.random() < 0.15),
        "skips 15% by context": gives_up(lambda text: crc32(text.encode()) % 100 < 15),
        "dies during the run": gives_up(lambda text: next(calls) >= 2 * size),
        "does nothing": gives_up(bool),
        "garbles every correction": rewrites(lambda at, old, new: f"{new}x"),
        "deletes what it should correct": rewrites(lambda at, old, new: ""),
        "makes only its first correction": rewrites(lambda at, old, new: old if at else new),
        "forgets 40% of its corrections": rewrites(
            lambda at, old, new: old if crc32(old.encode()) % 100 < 40 else new
        ),
        "confuses their and there": then(r"\btheir\b", "there"),
        "drops articles": then(r"\b(a|an) ", ""),
        "drops the full stop": then(r"\.$", ""),
        "adds a comma before that": then(r"(?<=\w) that\b", ", that"),
        "doubles a word": then(r"\b(to|of)\b", r"\1 \1", 1),
        "masks digits": then(r"\d", "0"),
        "cuts off at 30 words": lambda text: " ".join(real(text).split()[:30]),
        "writes lower case": lambda text: real(text).lower(),
        "runs on": lambda text: f"{real(text)} And so on and so on",
    }


def honest(real: Corrector, seed: int) -> dict[str, tuple[Corrector, Corrector]]:
    """Pairs of a corrector and a baseline that is no better."""
    rng, worse = Random(seed), broken(real, seed, 0)

    def better(text: str) -> str:
        text = real(text)
        for mistake, correction in MISTAKES.items():
            text = re.sub(mistake, correction, text)
        return text

    def leaves_names(at: int, old: str, new: str) -> str:
        return old if old.istitle() and zipf_frequency(old, "en") < 1.5 else new

    def noisy(text: str) -> str:
        return text if rng.random() < 0.15 else real(text)

    def wavering(salt: str) -> Corrector:
        return lambda text: text if Random(f"{seed}{salt}{text}").random() < 0.15 else real(text)

    return {
        "the same": (real, real),
        "knows more mistakes": (better, real),
        "leaves unknown names alone": (lambda it: _rewritten(it, real(it), leaves_names), real),
        "no longer gives up": (real, worse["gives up at a rare word"]),
        "no longer corrupts words": (real, worse["corrupts 13 common words"]),
        "is as noisy": (noisy, noisy),
        "depends as much on context": (wavering("a"), wavering("b")),
    }


def _rewritten(text: str, corrected: str, edit: Callable[[int, str, str], str]) -> str:
    """`corrected`, with what `edit` makes of each correction's number, old words and new ones."""

    def parts() -> Iterator[str]:
        old, new, numbers = text.split(), corrected.split(), count()
        for kind, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            before, after = " ".join(old[ends[0] : ends[1]]), " ".join(new[ends[2] : ends[3]])
            yield after if kind == "equal" else edit(next(numbers), before, after)

    return " ".join(filter(None, parts()))
