"""Zip archives: their members as files to read, and archives written as a stream."""

import weakref
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from stat import S_IFREG
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import quoted
from spanlock.files.text import check_unpacked

Member = tuple[str, Iterable[bytes]]

_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_UNIX = 3
_ENCRYPTED = 1


def is_zip(file: InputFile) -> bool:
    """Whether the file is a zip archive. An XLSX file is one: see `workbooks.is_workbook`."""
    with file.open() as stream:
        return stream.read(4) in (b"PK\3\4", b"PK\5\6")


def read_members(file: InputFile) -> dict[PurePosixPath, InputFile]:
    """The archive's files by path, without folders and what macOS and Windows leave behind."""
    stream = file.open()
    try:
        archive = ZipFile(stream)
        # The members share it, because each opening reads the list of all of them.
        weakref.finalize(archive, stream.close)
        _check(file, archive.infolist())
        if archive.testzip():
            raise BadZipFile
    except (BadZipFile, zlib.error, RuntimeError, ValueError, OSError, EOFError, OverflowError):
        stream.close()
        detail = "The file is damaged or incomplete. Copy or save it again."
        raise file.error("damaged_file", detail) from None
    members = {}
    for info in archive.infolist():
        path = PurePosixPath(info.filename.replace("\\", "/"))
        is_litter = any(part in _LITTER or part.startswith(".") for part in path.parts)
        if is_litter or not path.name or info.filename.endswith(("/", "\\")):
            continue
        if path in members:
            detail = f"The archive contains {quoted(str(path))} twice. Create the archive again."
            raise file.error("damaged_file", detail)
        members[path] = InputFile(f"{file.name}/{path}", partial(archive.open, info))
    return members


def _check(file: InputFile, infos: list[ZipInfo]) -> None:
    if len(infos) > limits.MAX_MEMBERS:
        detail = f"The archive contains more than {limits.MAX_MEMBERS:,} files, which is the limit."
        raise file.error("too_many_files", detail)
    # A member never yields more than its stated size, so the sum can be trusted.
    check_unpacked(file, sum(info.file_size for info in infos), file.size())
    for info in infos:
        if info.flag_bits & _ENCRYPTED or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            detail = (
                "The archive has a password or uses an unsupported kind of compression. Make a"
                " plain zip file."
            )
            raise file.error("unreadable_archive", detail)


def write_zip(members: Iterable[Member]) -> Iterator[bytes]:
    """An archive, piece by piece. It holds no clock time, so equal members give equal bytes."""
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in members:
            with archive.open(path, "w") as member:
                for block in blocks(content):
                    member.write(block)
                    if packed := pipe.drain():
                        yield packed
            info = archive.infolist()[-1]
            info.create_system, info.external_attr = _UNIX, (S_IFREG | 0o644) << 16
    yield pipe.drain()


def blocks(pieces: Iterable[bytes], size: int = 2**16) -> Iterator[bytes]:
    """Small pieces joined into blocks of at least `size`, which are cheaper to pack and send."""
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) >= size:
            yield bytes(block)
            block.clear()
    if block:
        yield bytes(block)


class _Pipe(BytesIO):
    """Where the archive is written. It can't tell its position, so `ZipFile` never goes back."""

    def tell(self) -> int:
        raise OSError("a pipe has no position")

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data
