"""Predictions as GEC toolkits write them: fairseq's log, M2, and the RobustGEC scorer's file."""

import re
from collections.abc import Iterator
from itertools import chain

from spanlock.files.problems import Problems
from spanlock.files.text import Lines
from spanlock.formats import m2
from spanlock.formats.predictions.checks import Note, Prediction

_FAIRSEQ_LINE = re.compile(r"([SHD])-(\d{1,9})\t(?:\S+(?:\t|$))?(.*)")


def looks_like_fairseq(lines: Lines) -> bool:
    """Whether `lines` has more of fairseq's log than its hypotheses alone."""
    kinds = set(re.findall(r"^([SHDP])-\d+\t", lines.start(), re.MULTILINE))
    return len(kinds) > 1


def from_fairseq(lines: Lines) -> Iterator[Prediction]:
    """Each best hypothesis: its `D` line, whose subwords are joined, or its `H`."""
    name, best = "", dict[str, Prediction]()
    for number, line in enumerate(chain(lines.raw(), ["S-0\t"]), 1):
        if not (match := _FAIRSEQ_LINE.fullmatch(line.lstrip())):
            continue
        if best and (match[1] == "S" or match[2] != name):
            yield best.get("D") or best["H"]
            best = {}
        name = match[2]
        if match[1] != "S":
            best.setdefault(match[1], Prediction(match[3], number, name))


def from_m2(lines: Lines) -> Iterator[Prediction]:
    """Each sentence with its edits applied."""
    annotator = None
    # Where every unchanged sentence has a line that says so, a bare one has lost its edits.
    bare = (Note.NO_EDIT_LINE,) if f"|||{m2.NOOP}|||" in lines.start() else ()
    with Problems() as refuse:
        for block in m2.read_blocks(lines, refuse):
            for edit in block.annotations:
                annotator = edit.annotator if annotator is None else annotator
                if edit.annotator != annotator:
                    detail = (
                        "A second annotator's edits start here, as in a file of references. Use an"
                        " M2 file with the edits of only one system."
                    )
                    raise lines.file.error("several_annotators", detail, edit.line)
            text, _ = m2.corrected(block, annotator or 0, lines.file)
            yield Prediction(text, block.line, notes=() if block.annotations else bare)


def from_para(lines: Lines) -> Iterator[Prediction]:
    """The `-P` lines of a `para.txt`."""
    waiting = None  # The source that has no prediction yet: its label and its line.
    for number, line in enumerate(chain(lines, ["O-S"]), 1):
        tag, _, text = line.partition(" ")
        if waiting and tag.endswith("-S"):
            detail = f"This source has no {waiting[0]}-P line. Add the prediction below its target."
            raise lines.file.error("missing_prediction", detail, waiting[1])
        if re.fullmatch(r"(?:O|A\d+)-S", tag):
            waiting = tag.removesuffix("-S"), number
        elif waiting and tag == f"{waiting[0]}-P":
            yield Prediction(text, number)
            waiting = None
        elif line and not (waiting and tag == f"{waiting[0]}-T"):
            detail = (
                "The line is out of place. Each sample has an -S, a -T and a -P line, in that"
                " order."
            )
            raise lines.file.error("bad_label", detail, number)
