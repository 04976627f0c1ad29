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
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from spanlock.errors import SpanlockError

NAME = "en_core_web_sm"
VERSION = "3.8.0"
SETTING = "SPANLOCK_SPACY_MODEL"
FETCH_SECONDS = 600


@cache
def model_path() -> Path:
    """The folder that `spacy.load` takes."""
    if setting := os.environ.get(SETTING):
        if found := _pipeline_in(Path(setting)):
            return found
        raise SpanlockError(f"{SETTING} is {setting}, which holds no spaCy model (no config.cfg).")
    for folder in _candidates():
        if found := _pipeline_in(folder):
            return found
    raise SpanlockError(
        f"The spaCy model {NAME} {VERSION} is missing and could not be downloaded. Run "
        f"`{sys.executable} -m spacy download {NAME}`, or set {SETTING} to a folder that holds it."
    )


def model_version() -> str:
    """The name and version of the model in use, read without loading it."""
    meta = json.loads((model_path() / "meta.json").read_text(encoding="utf-8"))
    return f"{meta['lang']}_{meta['name']}-{meta['version']}"


def _candidates() -> Iterator[Path]:
    """Folders that may hold the model. Each download is tried only if what came before failed."""
    if (spec := find_spec(NAME)) and spec.origin:
        yield Path(spec.origin).parent
    homes = [Path(sys.prefix) / "share" / "spanlock", user_cache_path("spanlock")]
    yield from (home / NAME for home in homes)
    home = (
        homes[0] if sys.prefix != sys.base_prefix and os.access(sys.prefix, os.W_OK) else homes[1]
    )
    print(f"Downloading the spaCy model {NAME} {VERSION}, once.", file=sys.stderr)
    if shutil.which("micromamba"):
        package = f"spacy-model-{NAME}={VERSION}"
        yield _fetch(
            home, "micromamba", "create", "-yq", "-c", "conda-forge", "--no-deps", package, "-p"
        )
    wheel = f"{NAME}-{VERSION}"
    yield _fetch(home, sys.executable, "-m", "spacy", "download", "--direct", wheel, "--target")


def _fetch(home: Path, *command: str) -> Path:
    """Run a download into a scratch folder, then rename it, so nobody sees half a model."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            folder = Path(scratch) / "download"
            subprocess.run(
                [*command, str(folder)], check=True, capture_output=True, timeout=FETCH_SECONDS
            )
            (folder / NAME).rename(home / NAME)
    except (OSError, subprocess.SubprocessError) as error:
        print(f"That download failed: {error}", file=sys.stderr)
    return home / NAME


def _pipeline_in(folder: Path) -> Path | None:
    """The pipeline in `folder`, which is the pipeline itself or the package around it."""
    configs = [folder / "config.cfg", *sorted(folder.glob("*/config.cfg"))]
    return next((config.parent for config in configs if config.is_file()), None)


if __name__ == "__main__":
    try:
        model_path()
    except SpanlockError as missing:
        sys.exit(f"Error: {missing}")
