"""Differences between a source and its target that are no errors, and so must not become locks."""

import re
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from spanlock.files.text import tidy
from spanlock.formats.characters import INVISIBLE, composed_like
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import Sentence

_STRAIGHT = str.maketrans("‘’‚‛ʼ“”„‟", "'''''\"\"\"\"")
# Joiners and marks of direction. Emoji and some scripts need them, so a source keeps its own.
_FORMATTING = "\u200c-\u200f\u202a-\u202e\u2066-\u2069"
_CHARACTER = re.compile(f"[{_FORMATTING}]*.[{_FORMATTING}]*")
_IS_FORMATTING = re.compile(f"[{_FORMATTING}]")


def typed_alike(sentence: Sentence, notes: Notes) -> Sentence:
    """`sentence` without zero-width spaces, its targets with the source's accents and quotes."""
    if sentence.source.isascii() and all(map(str.isascii, sentence.targets)):
        return sentence
    texts = [sentence.source, *(composed_like(it, sentence.source) for it in sentence.targets)]
    # Marks count the source's tokens, of which one may be invisible.
    source, *targets = texts if sentence.marks else [tidy(INVISIBLE.sub("", it)) for it in texts]
    target, *others = (_typed_like(it, source) for it in targets)
    if [source, target, *others] != texts:
        notes.add("typography", sentence.line)
    return replace(sentence, source=source, target=target, other_targets=tuple(others))


def _typed_like(target: str, source: str) -> str:
    if source == target or (_plain(source) == source and _plain(target) == target):
        return target
    ours, theirs = _CHARACTER.findall(source), _CHARACTER.findall(target)
    for step in Levenshtein.opcodes([*map(_plain, ours)], [*map(_plain, theirs)]):
        if step.tag == "equal":
            theirs[step.dest_start : step.dest_end] = ours[step.src_start : step.src_end]
    return "".join(theirs)


def _plain(text: str) -> str:
    return _IS_FORMATTING.sub("", text).translate(_STRAIGHT)
