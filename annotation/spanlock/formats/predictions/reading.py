"""A system's predictions, put in the order of a benchmark's samples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol, runtime_checkable

from spanlock.cases import Case, Pair
from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.files.arguments import kind_of
from spanlock.files.inputs import InputFile
from spanlock.files.parquet import is_parquet, read_parquet
from spanlock.files.problems import quoted
from spanlock.files.text import read_lines
from spanlock.files.workbooks import is_workbook
from spanlock.files.zips import is_zip, read_members
from spanlock.formats.jsonl import json_line
from spanlock.formats.memory import values_of
from spanlock.formats.predictions.checks import (
    MOST_EMPTY,
    Prediction,
    are_too_many,
    check,
    check_end,
    notes,
    wrong_count,
)
from spanlock.formats.predictions.cleaning import cleaned
from spanlock.formats.predictions.columns import ColumnChoice
from spanlock.formats.predictions.ids import first_few, in_order
from spanlock.formats.predictions.inputs import Input, inputs_of
from spanlock.formats.predictions.records import from_records, from_table, from_text

_WORD_START, _WORD_END = re.compile(r"(?<![^\W_])"), re.compile(r"(?![^\W_])")
_LONGEST_NAME = 255
_IF_CLEANED = (
    " If these predictions were made before the benchmark was cleaned, clean it again with"
    " `spanlock audit -o FILE.jsonl`, because a para.txt does not record what was left out."
)

# Each case with its place in the whole benchmark, counted from 1, which is its id if it has none.
_Numbered = Sequence[tuple[int, Case]]


@dataclass(frozen=True, slots=True)
class Predictions:
    """One line for each sample, in `Case.samples` order, and what the user should know of them."""

    lines: tuple[str, ...]
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Predictions: {len(self.lines):,} lines, {len(self.warnings):,} warnings>"


@runtime_checkable
class Written(Protocol):
    """A system's answer, which knows its own line in a file of predictions."""

    @property
    def line(self) -> str: ...

    @property
    def is_missing(self) -> bool: ...


class _Parsed(NamedTuple):
    """A file's predictions in its own order, read as answers to `given`."""

    given: Input
    predictions: list[Prediction]
    warnings: list[str]

    @property
    def misfit(self) -> int:
        return abs(len(self.predictions) - self.given.size)


def read_predictions(
    file: InputFile, cases: Sequence[Case], *, column: str | None = None, use_targets: bool = True
) -> Predictions:
    """Read from `file` the predictions for `cases`. No message quotes a source or a target.

    `column` names the column or key that contains them. Without it, the column is detected, and one
    that contains the targets is skipped. If the targets are unknown or secret, pass
    `use_targets=False`: an unclear column is then refused. For a cleaned benchmark, the file may
    also have the predictions for the whole one.
    """
    if is_zip(file) and not is_workbook(file):
        return _read_files(read_members(file), file.name, cases, column, use_targets)
    return _read_file(file, list(enumerate(cases, 1)), column, use_targets)


def held_predictions(
    data: object,
    cases: Sequence[Case],
    *,
    column: str | None = None,
    use_targets: bool = True,
    allow_unanswered: bool = False,
) -> Predictions:
    """As `read_predictions`, for strings, answers or records that a program holds.

    Many missing answers would pass for a stable system, so they need `allow_unanswered`.
    """
    if isinstance(data, Predictions):
        if len(data.lines) != sum(len(case.samples) for case in cases):
            return given_predictions(data.lines, cases, use_targets=use_targets)
        return data
    values = values_of(data, "a list of predictions, with one string for each sentence")
    if not values:
        raise SpanlockError("There are no predictions. If they are a generator, it may be used up.")
    if all(isinstance(value, dict) for value in values):
        try:
            file = InputFile.from_bytes("The predictions", b"".join(map(json_line, values)))
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"A record of predictions can contain only text and numbers: {error}."
            ) from None
        return read_predictions(file, cases, column=column, use_targets=use_targets)
    if column:
        raise SpanlockError(
            f"The predictions are not records, so they have no key {quoted(column)}."
        )
    missing = sum(isinstance(value, Written) and value.is_missing for value in values)
    if not allow_unanswered and are_too_many(missing, len(values)):
        raise SpanlockError(
            f"{missing:,} of {len(values):,} sentences (more than {MOST_EMPTY:.0%}) got no answer."
            " To score them as uncorrected, pass allow_unanswered=True to spanlock.score."
        )
    return given_predictions(values, cases, use_targets=use_targets)


def given_predictions(
    texts: Iterable[str | Written],
    cases: Sequence[Case],
    *,
    use_targets: bool = True,
    name: str = "The predictions",
) -> Predictions:
    """`texts` from memory, cleaned and checked as a file's lines are. Messages call them `name`."""
    file, predictions = InputFile.from_bytes(name, b""), []
    for line, text in enumerate(texts, 1):
        if not isinstance(text, str | Written):
            advice = "Join its tokens with spaces" if isinstance(text, list) else "Give a string"
            detail = f"The prediction is not text, but {kind_of(text)}. {advice}."
            raise file.error("not_a_string", detail, line)
        predictions.append(Prediction(text if isinstance(text, str) else text.line, line))
    inputs = inputs_of(list(enumerate(cases, 1)))
    given = min(inputs, key=lambda it: abs(len(predictions) - it.size))
    return _checked(file, _by_line(file, predictions, given), given.samples, use_targets)


def read_predictions_folder(
    folder: Path, cases: Sequence[Case], *, column: str | None = None, use_targets: bool = True
) -> Predictions:
    """As for a zip with one file a subset."""
    paths = [path.relative_to(folder) for path in (*folder.glob("*"), *folder.glob("*/*"))]
    files = {
        PurePosixPath(*path.parts): InputFile.from_path(folder / path)
        for path in sorted(paths)
        if (folder / path).is_file() and not any(part.startswith(".") for part in path.parts)
    }
    return _read_files(files, str(folder), cases, column, use_targets)


def _read_files(
    files: Mapping[PurePosixPath, InputFile],
    name: str,
    cases: Sequence[Case],
    column: str | None,
    use_targets: bool,
) -> Predictions:
    numbered = list(enumerate(cases, 1))
    subsets = defaultdict(list)
    for number, case in numbered:
        subsets[case.subset].append((number, case))
    names = {subset.lower(): subset for subset in subsets} | {subset: subset for subset in subsets}
    owned = defaultdict(list)
    for path in files:
        owned[_subset_of(path, names)].append(path)
    if len(files) == 1 and (len(subsets) == 1 or None in owned):
        return _read_file(next(iter(files.values())), numbered, column, use_targets)
    lines: dict[str, list[str]] = {}
    warnings = [
        f"{files[path].name} was not read: no subset has that name." for path in owned[None]
    ]
    for subset, members in subsets.items():
        paths = owned[subset]
        if len(paths) != 1:
            detail = _wrong_files(subset, paths or list(files), bool(paths))
            raise InputError(Problem("subset_files", detail, name))
        found = _read_file(files[paths[0]], members, column, use_targets)
        lines[subset] = list(reversed(found.lines))
        warnings += found.warnings
    ordered = [lines[case.subset].pop() for case in cases for _ in case.samples]
    return Predictions(tuple(ordered), tuple(warnings))


def _subset_of(path: PurePosixPath, subsets: Mapping[str, str]) -> str | None:
    """The subset that the file's name holds as a word; failing that, its folder's.

    `subsets` gives each name under itself, and under its lower case.
    """
    for part in reversed(path.parts):
        part = part[:_LONGEST_NAME]
        ends = [match.start() for match in _WORD_END.finditer(part)]
        words = (part[m.start() : end] for m in _WORD_START.finditer(part) for end in ends)
        named = [name for w in words if w and (name := subsets.get(w) or subsets.get(w.lower()))]
        if named:
            return max(named, key=len)
    return None


def _wrong_files(subset: str, paths: Sequence[PurePosixPath], are_its_own: bool) -> str:
    names = first_few([str(path) for path in paths]) or "no file"
    if are_its_own:
        return f"Several files are named after the subset {quoted(subset)}: {names}. Keep one."
    if not subset:
        return f"The benchmark takes one file of predictions, but there are several: {names}."
    return (
        f"No file is named after the subset {quoted(subset)}. The files are {names}. Add one such"
        f" as {quoted(subset + '.txt')}."
    )


def _read_file(
    file: InputFile, cases: _Numbered, column: str | None, use_targets: bool
) -> Predictions:
    """The file is read for each input that it may answer, and the nearest in length is taken."""
    readings, errors = [], []
    for given in inputs_of(cases):
        try:
            readings.append(_parsed(file, given, column, use_targets))
        except InputError as error:
            errors.append(error)
        else:
            if not readings[-1].misfit:
                break
    if not readings:
        raise errors[-1]
    given, predictions, warnings = min(readings, key=lambda reading: reading.misfit)
    last_line = max((prediction.line for prediction in predictions), default=0)
    if predictions and predictions[0].id is not None:
        predictions = in_order(file, predictions, given)
    else:
        predictions = _by_line(file, predictions, given)
    found = _checked(file, predictions, given.samples, use_targets)
    lines = [prediction.line for prediction in predictions]
    if last_line in lines:
        check_end(file, lines, found.lines, [sample.source for sample in given.samples])
    return Predictions(found.lines, (*warnings, *found.warnings))


def _parsed(file: InputFile, given: Input, column: str | None, use_targets: bool) -> _Parsed:
    sources = given.spread([sample.source for sample in given.samples])
    targets = [sample.target for sample in given.samples] if use_targets else None
    warnings: list[str] = []
    choice = ColumnChoice(column, sources, targets, given.spread(given.ids), warnings.append)
    if is_workbook(file):
        predictions = from_table(file, choice)
    elif is_parquet(file):
        predictions = from_records(file, read_parquet(file), choice)
    else:
        text = read_lines(file)
        predictions = from_text(text, choice)
        if text.encoding != "UTF-8":
            warnings.append(f"{file.name} was read as {text.encoding}.")
    return _Parsed(given, predictions, warnings)


def _by_line(file: InputFile, predictions: list[Prediction], given: Input) -> list[Prediction]:
    """Those of the samples. A wrong count near the benchmark's own is for `check` to explain."""
    if len(predictions) == given.size:
        return given.picked(predictions)
    if given.size in given.sizes_before:
        detail = (
            f"There are {len(predictions):,} predictions, but the benchmark has"
            f" {len(given.samples):,} sentences, and had {given.size:,} before it was cleaned. Give"
            " one prediction for each line of either input.txt."
        )
        raise file.error("wrong_count", detail)
    if given.may_be_cleaned and len(predictions) > given.size:
        raise wrong_count(file, predictions, [it.source for it in given.samples], _IF_CLEANED)
    return predictions


def _checked(
    file: InputFile, predictions: Sequence[Prediction], samples: Sequence[Pair], use_targets: bool
) -> Predictions:
    sources = [sample.source for sample in samples]
    predictions = cleaned(predictions, samples)
    if not use_targets:
        samples = [type(it)(it.source, it.source) for it in samples]
    check(file, predictions, samples)
    lines = tuple(prediction.text for prediction in predictions)
    return Predictions(lines, tuple(notes(file.name, predictions, sources)))
