"""Read `sentences.txt`: what the demo's people write and say."""

import re
from dataclasses import dataclass, replace
from importlib.resources import files

from spanlock.cases import Pair
from spanlock.edits import Edit, diff

_ERROR = re.compile(r"\{(.*?)>(.*?)\}")
_VARIANT = re.compile(r"(.+?)>(.*?)(?: \[(correct|faithful)([:?]) (.+)\])?")


@dataclass(frozen=True, slots=True)
class Line:
    """A variant. `fails` is the question that it fails, for both reviewers unless `is_doubt`."""

    edits: tuple[Edit, ...]
    fails: str = ""
    is_doubt: bool = False
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Scene:
    original: Pair
    variants: tuple[Line, ...] = ()


def scenes() -> list[Scene]:
    found: list[Scene] = []
    for line in (files(__package__) / "sentences.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            source = found[-1].original.source
            variants = tuple(_variant(source, text) for text in line.strip().split(" | "))
            found[-1] = replace(found[-1], variants=variants)
        elif not line.startswith("#"):
            source, target = (" ".join(_ERROR.sub(side, line).split()) for side in (r"\1", r"\2"))
            found.append(Scene(Pair(source, target)))
    return found


def _variant(source: str, text: str) -> Line:
    match = _VARIANT.fullmatch(text)
    if match is None:
        raise ValueError(f"Not a variant: {text}")
    old, new, fails, mark, reason = match.groups("")
    changed = f" {source} ".replace(f" {old} ", f" {new} ", 1)
    return Line(diff(source.split(), changed.split()), fails, mark == "?", reason)
