"""A benchmark's cases, for programs."""

from os import PathLike
from pathlib import Path

from spanlock.cases import Case
from spanlock.formats.reading import Need, read


def read_benchmark_path(path: str | PathLike[str]) -> list[Case]:
    """The cases at `path`: a file with variants, a release, or a folder of subsets."""
    return read([Path(path)], need=Need.VARIANTS).cases()
