"""The secret key of an installation that was given none."""

import secrets
from pathlib import Path

from filelock import FileLock


def generated_secret(data_dir: Path) -> str:
    """The key kept in the data folder, made on first use and readable only by its owner."""
    path = data_dir / "secret-key"
    with FileLock(data_dir / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()
