"""Answers kept on disk between runs. A cache that fails in any way only makes a run slower."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from zlib import crc32

from platformdirs import user_cache_path

from spanlock.extraction.versions import versions
from spanlock.files.writing import make_private

SETTING = "SPANLOCK_CACHE_DIR"
# Raise this whenever the same question would get another answer, or one in another layout.
FORMAT = 2
MOST_ENTRIES = 2_000_000
WAIT_SECONDS = 2
_KEYS_PER_QUERY = 900


def cache_folder() -> Path:
    return Path(os.environ.get(SETTING) or user_cache_path("spanlock"))


class Cache:
    """Text by question, in one SQLite file that any number of processes may share."""

    def __init__(self, kind: str) -> None:
        self._path = cache_folder() / "cache.sqlite3"
        self._prefix = "\n".join([kind, str(FORMAT), version("spanlock"), *versions().values(), ""])

    def get(self, questions: Iterable[str]) -> dict[str, str]:
        """The answers that are known and intact."""
        asked = {self._key(question): question for question in questions}
        keys = sorted(asked)
        answers = {}
        with suppress(OSError, sqlite3.Error, ValueError), self._connection() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                query = f"SELECT key, answer, checksum FROM entries WHERE key IN ({marks})"
                for key, answer, checksum in database.execute(query, some):
                    if (
                        key in asked
                        and isinstance(answer, bytes)
                        and crc32(key + answer) == checksum
                    ):
                        answers[asked[key]] = answer.decode(errors="surrogatepass")
        return answers

    def put(self, answers: Mapping[str, str]) -> None:
        """Keep the answers. Past the limit, the oldest go."""
        if not answers:
            return
        rows = [(self._key(question), _bytes(answer)) for question, answer in answers.items()]
        with suppress(OSError, sqlite3.Error, ValueError), self._connection() as database:
            database.executemany(
                "REPLACE INTO entries VALUES (?, ?, ?)",
                [(key, answer, crc32(key + answer)) for key, answer in rows],
            )
            database.execute(
                "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?",
                [MOST_ENTRIES],
            )
            database.commit()

    def _key(self, question: str) -> bytes:
        return blake2b(_bytes(self._prefix + question), digest_size=16).digest()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        make_private(self._path, create=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=WAIT_SECONDS)) as database:
                # A crash may damage the file, which the checksums and `DatabaseError` then show.
                database.execute("PRAGMA synchronous = OFF")
                database.execute("PRAGMA journal_mode = MEMORY")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS entries (key UNIQUE, answer, checksum)"
                )
                yield database
        except sqlite3.OperationalError:
            raise  # Busy, full or read-only: the file itself is sound.
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)
            raise


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
