"""The secret key of an installation that was given none."""

import secrets
from pathlib import Path

from filelock import FileLock

from spanlock.files.writing import write_atomically


def generated_secret(data_dir: Path) -> str:
    """The key kept in the data folder, made on first use and readable only by its owner."""
    path = data_dir / "secret-key"
    with FileLock(data_dir / "secret-key.lock"):
        if not (path.exists() and path.read_text()):
            with write_atomically(path, private=True) as file:
                file.write(secrets.token_urlsafe(48).encode())
        return path.read_text()
