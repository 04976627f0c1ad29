"""Carry users' files from the web server to a worker, a chunk at a time."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any, cast

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import Error, transaction
from django.db.models import Sum
from django.utils import timezone

from spanlock.files.inputs import InputFile
from spanlock_server.errors import RefusedError
from spanlock_server.jobs.models import Chunk, Upload
from spanlock_server.jobs.turns import Turns

CHUNK_BYTES = 1 << 20
CHUNKS_AT_ONCE = 8
ABANDONED_AFTER = timedelta(hours=1)


class StoreFullError(RefusedError):
    status = HTTPStatus.INSUFFICIENT_STORAGE


def received(file: "UploadedFile[bytes]") -> InputFile:
    """A file of the current request, as the library's readers take it."""
    name = file.name or "upload"
    if hasattr(file, "temporary_file_path"):
        return InputFile(name, InputFile.from_path(Path(file.temporary_file_path())).open)
    return InputFile.from_bytes(name, b"".join(file.chunks()))


def stored_bytes() -> int:
    return int(Upload.objects.aggregate(total=Sum("size", default=0))["total"])


@contextmanager
def storing(files: Iterable[InputFile]) -> Iterator[list[Upload]]:
    """Store the files in short transactions. They stay if the block, a transaction, succeeds."""
    turns = Turns()
    stored: list[Upload] = []
    try:
        for file in files:
            stored.append(_reserve(file))
            with file.open() as stream:
                while contents := _next_chunks(stream):
                    with turns.take():
                        for content in contents:
                            Chunk.objects.create(upload=stored[-1], content=content)
        with turns.take():
            Upload.objects.filter(pk__in=[upload.pk for upload in stored]).update(begun_at=None)
            yield stored
    except Exception:
        with suppress(Error):  # What cannot be deleted now is deleted later.
            _delete(stored)
        raise


def clear_abandoned() -> None:
    """Delete the files whose process died while it stored them."""
    _delete(Upload.objects.filter(begun_at__lt=timezone.now() - ABANDONED_AFTER))


def _reserve(file: InputFile) -> Upload:
    with file.open() as stream:
        sha256 = hashlib.file_digest(cast(Any, stream), "sha256").hexdigest()
        size = stream.seek(0, os.SEEK_END)
    with transaction.atomic():
        if stored_bytes() + size > settings.STORE_BYTES:
            raise StoreFullError(
                "store_full",
                "The server has no room for this file. Discard uploads that you no longer need,"
                " wait for running imports to finish, or ask the person who runs the server for"
                " more space.",
            )
        name = Path(file.name).name[:255]
        return Upload.objects.create(name=name, size=size, sha256=sha256, begun_at=timezone.now())


def _next_chunks(stream: IO[bytes]) -> list[bytes]:
    return list(filter(None, (stream.read(CHUNK_BYTES) for _ in range(CHUNKS_AT_ONCE))))


def _delete(uploads: Iterable[Upload]) -> None:
    turns = Turns()
    for upload in uploads:
        pks = list(upload.chunks.values_list("pk", flat=True))
        for start in range(0, len(pks), CHUNKS_AT_ONCE):
            with turns.take():
                Chunk.objects.filter(pk__in=pks[start : start + CHUNKS_AT_ONCE]).delete()
        upload.delete()


@contextmanager
def opened(upload: Upload) -> Iterator[InputFile]:
    """A stored file, copied to a scratch file for as long as the block lasts."""
    with tempfile.NamedTemporaryFile() as scratch:
        for pk in list(upload.chunks.order_by("pk").values_list("pk", flat=True)):
            scratch.write(Chunk.objects.get(pk=pk).content)
        scratch.flush()
        yield InputFile(upload.name, InputFile.from_path(Path(scratch.name)).open)
