"""Find the spaCy model, and fetch it on first need.

The model is not on PyPI, so installing Spanlock cannot bring it. There is no fallback to a blank
pipeline: ERRANT would run on one, and give other edits.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from http.client import HTTPException
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from platformdirs import user_cache_path

from spanlock.errors import SpanlockError

NAME = "en_core_web_sm"
VERSION = "3.8.0"
SETTING = "SPANLOCK_SPACY_MODEL"
WHEEL_URL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{NAME}-{VERSION}/{NAME}-{VERSION}-py3-none-any.whl"
)
FETCH_SECONDS = 600
SILENCE_SECONDS = 60


@cache
def model_path() -> Path:
    """The folder that `spacy.load` takes."""
    if setting := os.environ.get(SETTING):
        if found := _pipeline_in(Path(setting)):
            return found
        raise SpanlockError(
            f"{SETTING} is {setting}, which contains no spaCy model (no config.cfg)."
        )
    failures: list[str] = []
    for folder in _candidates(failures):
        if found := _pipeline_in(folder):
            return found
    raise SpanlockError(
        "\n".join(
            [
                f"The spaCy model {NAME} {VERSION} is missing and could not be downloaded.",
                *failures,
                f"Fetch {WHEEL_URL} another way, unzip it, and set {SETTING} to that folder.",
            ]
        )
    )


def is_installed() -> bool:
    """Whether `model_path` would find the model without a download."""
    setting = os.environ.get(SETTING)
    return any(map(_pipeline_in, [Path(setting)] if setting else _usual_folders()))


def model_version() -> str:
    """The name and version of the model in use, read without loading it."""
    meta = json.loads((model_path() / "meta.json").read_text(encoding="utf-8"))
    return f"{meta['lang']}_{meta['name']}-{meta['version']}"


def _homes() -> tuple[Path, Path]:
    """Where a download may go: into the environment, or else into the user's cache."""
    return Path(sys.prefix) / "share" / "spanlock", user_cache_path("spanlock")


def _usual_folders() -> Iterator[Path]:
    if (spec := find_spec(NAME)) and spec.origin:
        yield Path(spec.origin).parent
    yield from (home / NAME for home in _homes())


def _candidates(failures: list[str]) -> Iterator[Path]:
    """Folders that may hold the model. Each download is tried only if what came before failed."""
    yield from _usual_folders()
    shared, own = _homes()
    home = shared if sys.prefix != sys.base_prefix and os.access(sys.prefix, os.W_OK) else own
    print(
        f"Downloading the spaCy model {NAME} {VERSION}. This is needed only once.", file=sys.stderr
    )
    downloads = {"micromamba": _from_conda} if shutil.which("micromamba") else {}
    for name, download in {**downloads, "Direct download": _from_wheel}.items():
        try:
            _fetch(home, download)
        except subprocess.CalledProcessError as error:
            last_lines = error.stderr.decode(errors="replace").strip().splitlines()[-3:]
            failures.append(f"{name}: {' '.join(last_lines) or error}")
        except (OSError, subprocess.SubprocessError, HTTPException, BadZipFile) as error:
            failures.append(f"{name}: {error}")
        yield home / NAME


def _fetch(home: Path, download: Callable[[Path], None]) -> None:
    """Download into a scratch folder, then rename it, so nobody sees half a model."""
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        folder = Path(scratch) / "download"
        download(folder)
        (folder / NAME).rename(home / NAME)


def _from_conda(folder: Path) -> None:
    command = ["micromamba", "create", "-yq", "-c", "conda-forge", "--no-deps"]
    command += [f"spacy-model-{NAME}={VERSION}", "-p", str(folder)]
    subprocess.run(command, check=True, capture_output=True, timeout=FETCH_SECONDS)


def _from_wheel(folder: Path) -> None:
    """A wheel is a zip, so this needs no pip, which uv's and pipx's environments lack."""
    with urlopen(WHEEL_URL, timeout=SILENCE_SECONDS) as response:
        ZipFile(BytesIO(response.read())).extractall(folder)


def _pipeline_in(folder: Path) -> Path | None:
    """The pipeline in `folder`, which is the pipeline itself, its package or its unzipped wheel."""
    inside = [*sorted(folder.glob("*/config.cfg")), *sorted(folder.glob(f"{NAME}/*/config.cfg"))]
    configs = [folder / "config.cfg", *inside]
    return next((config.parent for config in configs if config.is_file()), None)


if __name__ == "__main__":
    try:
        model_path()
    except SpanlockError as missing:
        sys.exit(f"Error: {missing}")
