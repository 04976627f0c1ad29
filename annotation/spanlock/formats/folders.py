"""A benchmark of several files, in a folder or a zip: a release, or the authors' subsets."""

import json
from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path, PurePosixPath

from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile
from spanlock.files.text import read_lines, unpacked

ARCHIVE_VERSION = 1
MANIFEST = "manifest.json"
CASES = "cases.jsonl"
PARA_NAMES = ("para.txt", "para.txt.gz")
INPUT_NAMES = ("input.jsonl", "input.txt")
NAMES = (MANIFEST, CASES, *PARA_NAMES, *INPUT_NAMES)

_DEPTH = 5

Tree = Mapping[PurePosixPath, InputFile]


def tree_of(folder: Path) -> Tree:
    """The files by which `folder` is read."""
    found = (
        path
        for depth in range(_DEPTH)
        for name in NAMES
        for path in folder.glob("*/" * depth + name)
    )
    return {PurePosixPath(*it.relative_to(folder).parts): InputFile.from_path(it) for it in found}


def inputs_alone(tree: Tree, name: str) -> InputFile | None:
    """The file of all sources, if `tree` is a release that hides its targets."""
    inputs = [path for path in tree if path.name in INPUT_NAMES]
    if not inputs or any(path.name in (CASES, *PARA_NAMES) for path in tree):
        return None
    top = min(inputs, key=lambda path: (len(path.parts), INPUT_NAMES.index(path.name)))
    if not all(path.is_relative_to(top.parent) for path in inputs):
        detail = (
            "It contains input files in several folders, and their order is unknown. Choose one"
            " folder."
        )
        raise InputError(Problem("several_inputs", detail, name))
    return tree[top]


def files_of_cases(tree: Tree, name: str) -> list[tuple[str, InputFile]]:
    """Each file of cases, with the subset that its folder gives it. A release's name their own."""
    releases = [p.parent for p in tree if p.name == MANIFEST and p.with_name(CASES) in tree]
    if len(releases) > 1:
        detail = f"It contains {len(releases)} releases. Choose one of them."
        raise InputError(Problem("several_releases", detail, name))
    if not releases:
        return _subsets(tree, name)
    cases = tree[releases[0] / CASES]
    _verify(cases, tree[releases[0] / MANIFEST])
    return [("", cases)]


def _subsets(tree: Tree, name: str) -> list[tuple[str, InputFile]]:
    """Each `para.txt` with its folder's name. Deeper ones are splits, which repeat a subset."""
    paths = sorted(path for path in tree if path.name in PARA_NAMES)
    folders = {path.parent for path in paths}
    paths = [path for path in paths if folders.isdisjoint(path.parent.parents)]
    if not paths:
        detail = (
            "It contains no para.txt. A benchmark has one in the folder of each subset. If this is"
            " another kind of corpus, unpack it and use the text, CSV or XLSX file itself."
        )
        raise InputError(Problem("not_a_benchmark", detail, name))
    if len({path.parent.name for path in paths}) < len(paths):
        detail = "It contains two para.txt files for one subset. Keep one of them."
        raise InputError(Problem("repeated_subset", detail, name))
    return [(path.parent.name, tree[path]) for path in paths]


def _verify(cases: InputFile, manifest: InputFile) -> None:
    try:
        content = json.loads(read_lines(manifest).read())
        is_newer = content["format_version"] > ARCHIVE_VERSION
        expected = None if is_newer else content["files"][CASES]["sha256"]
    except (ValueError, LookupError, TypeError, RecursionError):
        detail = "The manifest is damaged. Download the release again."
        raise manifest.error("damaged_file", detail) from None
    if is_newer:
        raise manifest.error(
            "newer_format",
            "This release was made by a newer version of Spanlock. Upgrade Spanlock to read it.",
        )
    with unpacked(cases) as stream:
        found = file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    if found != expected:
        detail = (
            "The file does not match its checksum in the manifest. Download the release again. If"
            f" you changed it on purpose, use {CASES} alone."
        )
        raise cases.error("wrong_checksum", detail)
