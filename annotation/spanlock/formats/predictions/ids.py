"""Predictions that carry ids, put in the order of the benchmark."""

import re
from collections import Counter
from collections.abc import Sequence

from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile
from spanlock.files.problems import quoted
from spanlock.formats.predictions.checks import Prediction
from spanlock.formats.predictions.inputs import Input

# `12`, `request-12` or `H-0012`. A spreadsheet may have made `12.0` of it.
_NUMBERED = re.compile(r"(.{0,64}?)(\d{1,9})(?:\.0)?")


def fit(given: Sequence[str], ids: Sequence[str]) -> float:
    """The share of `given` that name a sample of their own, of those whose ids are `ids`.

    An empty id stands for a line that cleaning left out, whose prediction may have any name.
    """
    wanted = _spelled_as(given, ids)
    return len((set(given) - {""}).intersection(wanted)) / max(len(given) - wanted.count(""), 1)


def in_order(file: InputFile, predictions: Sequence[Prediction], asked: Input) -> list[Prediction]:
    """One prediction for each sample. Missing, doubled and unknown ids are refused."""
    names = [prediction.id or "" for prediction in predictions]
    given, found = Counter(names), dict(zip(names, predictions, strict=True))
    ids = asked.ids_in_turn if given.keys() == set(asked.ids_in_turn) else asked.ids
    spelled = _spelled_as(names, asked.spread(ids))
    wanted, known = asked.picked(spelled), set(filter(None, spelled))
    unknown = [name for name in given if name not in known]
    # The ids of the samples that cleaning left out are not kept, but their number is.
    left_out = max([asked.size, *asked.sizes_before]) - len(ids) if wanted == ids else 0
    faults = {
        "unknown": unknown if len(unknown) > left_out else [],
        "doubled": [name for name, count in given.items() if count > 1],
        "missing": [name for name in wanted if name not in given],
    }
    fixes = {
        "unknown": f"Use the benchmark's ids, such as {quoted(wanted[0])}, or give none.",
        "doubled": "Keep one prediction for each.",
        "missing": "Add a prediction for each.",
    }
    problems = [
        Problem(
            f"{fault}_ids",
            f"Some ids are {fault} ({len(names):,}): {first_few(names)}. {fixes[fault]}",
            file.name,
            found[names[0]].line if names[0] in found else None,
        )
        for fault, names in faults.items()
        if names
    ]
    if problems:
        raise InputError(*problems)
    return [found[name] for name in wanted]


def first_few(names: Sequence[str], most: int = 5) -> str:
    """The first `most` of `names`, quoted for a message."""
    shown = ", ".join(map(quoted, names[:most]))
    return f"{shown} and more" if len(names) > most else shown


def _spelled_as(given: Sequence[str], ids: Sequence[str]) -> Sequence[str]:
    """`ids`, line numbers, or a corpus's own ids without `-O`: whichever most of `given` are."""
    names = set(given) - {""}
    if not names.isdisjoint(ids):
        return ids
    spellings = [ids, _line_numbers(given, len(ids))]
    if all(name.endswith("-O") for name in ids):
        spellings.append([name.removesuffix("-O") for name in ids])
    return max(
        filter(None, spellings),
        key=lambda it: (len(names.intersection(it)), it == given),
        default=ids,
    )


def _line_numbers(given: Sequence[str], count: int) -> list[str]:
    """From 0 or 1, if most of `given` are numbers behind one prefix."""
    matches = [match for name in given if (match := _NUMBERED.fullmatch(name))]
    prefixes = Counter(match[1] for match in matches)
    prefix = max(prefixes, key=prefixes.__getitem__, default="")
    if 2 * prefixes[prefix] <= len(given):
        return []
    names = {int(match[2]): match[0] for match in matches if match[1] == prefix}
    first = 0 if 0 in names else 1
    return [names.get(number, f"{prefix}{number}") for number in range(first, first + count)]
