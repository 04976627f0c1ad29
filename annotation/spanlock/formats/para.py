"""RobustGEC's `para.txt`, one block a case, and `input.txt`, one source a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from spanlock.cases import Case, Pair, Variant
from spanlock.errors import InputError
from spanlock.files.problems import ProblemHandler, quoted
from spanlock.files.text import Lines
from spanlock.formats.spacing import shown

_PREDICTION = re.compile(r"(?:O|A\d+)-P(?: |$)")
_STOPS = (".", "?", "!", "。", "？", "！")
_TOKENS_NOT_PERTURBED_AWAY = 5

_Line = tuple[int, str]


def label(index: int) -> str:
    """What the authors call a case's samples: O for the original, then A1, A2 and so on."""
    return f"A{index}" if index else "O"


def looks_like_para(lines: Lines) -> bool:
    """Whether `lines` starts with a label such as `O-S`."""
    return bool(re.match(r"\s*(?:O|A\d+)-[ST]\s", lines.start()))


def read_para(lines: Lines, refuse: ProblemHandler) -> Iterator[tuple[int, Case]]:
    """Each valid case with its first line. The `-P` lines of a scorer's file are passed over."""
    for block, following in pairwise(chain(_blocks(lines), [[]])):
        try:
            original, *variants = pairs = _pairs(block, lines)
            _check_targets(pairs, block, lines, is_last=not following)
        except InputError as error:
            refuse(error.problems[0])
        else:
            yield block[0][0], Case(Pair(*original), tuple(Variant(*pair) for pair in variants))


def _blocks(lines: Lines) -> Iterator[list[_Line]]:
    """An `O-S` line opens a case, so it does not matter how many blank lines stand between two."""
    block: list[_Line] = []
    for number, line in enumerate(lines, 1):
        if block and line.startswith("O-S"):
            yield block
            block = []
        if line and not _PREDICTION.match(line):
            block.append((number, line))
    if block:
        yield block


def _pairs(block: list[_Line], lines: Lines) -> list[tuple[str, str]]:
    texts = []
    for index, (number, line) in enumerate(block):
        expected = f"{label(index // 2)}-{'ST'[index % 2]}"
        found, _, text = line.partition(" ")
        if found != expected:
            detail = (
                f"The line should start with {expected}, but starts with {quoted(found)}."
                " A case's lines are O-S, O-T, A1-S, A1-T and so on."
            )
            raise lines.file.error("bad_label", detail, number)
        if not text and index % 2 == 0:
            detail = f"{expected} has no sentence. Only a target may be empty."
            raise lines.file.error("empty_source", detail, number)
        texts.append(text)
    if len(texts) % 2:
        detail = f"The case ends without its {label(len(texts) // 2)}-T line. Add it."
        raise lines.file.error("missing_target", detail, block[-1][0])
    return list(zip(texts[::2], texts[1::2], strict=True))


def _check_targets(
    pairs: list[tuple[str, str]], block: list[_Line], lines: Lines, is_last: bool
) -> None:
    """Refuse a target that was wiped out, or cut off with the end of the file."""
    source, target = pairs[-1]
    is_unfinished = source.endswith(_STOPS) and not target.endswith((*_STOPS, '"', "'", "”", ")"))
    if is_last and is_unfinished and "\n" not in lines.read().rstrip(" \t")[-1:]:
        detail = (
            "The file seems to end in the middle of this target. Copy the file again. If the target"
            " is complete, add a line break after it."
        )
        raise lines.file.error("cut_short", detail, block[-1][0])
    sizes = sorted((len(target.split()), index) for index, (_, target) in enumerate(pairs))
    if len(sizes) > 1 and sizes[0][0] == 0 and sizes[1][0] >= _TOKENS_NOT_PERTURBED_AWAY:
        detail = "The target is empty, unlike the other targets of its case. Fill it in."
        raise lines.file.error("missing_target", detail, block[2 * sizes[0][1] + 1][0])


def write_para(cases: Iterable[Case]) -> Iterator[bytes]:
    """`cases` as the blocks of a `para.txt`."""
    for case in cases:
        lines = [
            f"{label(index)}-S {sample.source}\n{label(index)}-T {sample.target}\n"
            for index, sample in enumerate(shown(case).samples)
        ]
        yield "".join([*lines, "\n"]).encode()


def write_inputs(cases: Iterable[Case]) -> Iterator[bytes]:
    """What a system is given. Its predictions follow this line for line."""
    for case in cases:
        yield "".join([f"{sample.source}\n" for sample in shown(case).samples]).encode()
