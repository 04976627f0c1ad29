"""From a user's bytes to lines of text, however the file was saved."""

import gzip
import re
import zlib
from codecs import lookup
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import TextIOWrapper
from itertools import filterfalse, repeat
from typing import IO, cast

import chardet
import puremagic

from spanlock.errors import InputError
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import quoted

ENCODINGS = (
    *("UTF-8", "Windows-1252", "UTF-16", "UTF-16-LE", "UTF-16-BE", "UTF-32"),
    *(f"Windows-{page}" for page in (1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258)),
    *("ISO-8859-2", "ISO-8859-15", "KOI8-R", "Mac-Roman", "Shift-JIS", "GB18030", "Big5", "EUC-KR"),
)
BOM = "\ufeff"

_NAME_OF_CODEC = {lookup(name).name: name for name in ENCODINGS}
_START_SIZE = 2**16
_SENTENCES_TO_JUDGE = 2_000
_DOCUMENTS = {".pdf": "a PDF document", ".rtf": "an RTF document", ".html": "a web page"}
_BINARIES = {
    ".doc": "an old or password-protected Excel or Word file",
    **dict.fromkeys((".docx", ".jar", ".zip"), "a zip archive or an Office document"),
}
_UNKNOWN_TO_PUREMAGIC = {
    b"PAR1\x15": "a Parquet file",
    b"ARROW1\0": "an Arrow or Feather file",
    b"\xff\xff\xff\xff": "an Arrow file, as `datasets` keeps in its cache",
    b"version https://git-lfs": "a Git LFS pointer, not the file that it points to",
}
_BETWEEN_SENTENCES = re.compile(rb'[\r\n\t"]')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def tidy(text: str) -> str:
    """The text with one plain space for each run of white space, and none at its edges."""
    # Most text is tidy already, and the plain space is the only white space that is printable.
    if text.isprintable() and "  " not in text and text == text.strip():
        return text
    return " ".join(text.split())


def is_storable(text: str) -> bool:
    """Whether the text is free of NUL and of lone surrogates, which no database takes."""
    return "\0" not in text if text.isascii() else not _UNSTORABLE.search(text)


@dataclass(frozen=True, slots=True)
class Lines:
    """A text file, which can be read any number of times. Every line end reads as a line feed.

    It has at most `most_lines` lines, so a limit above that needs no counting.
    """

    file: InputFile
    encoding: str
    most_lines: int = limits.MAX_LINES

    def __iter__(self) -> Iterator[str]:
        """Each line, tidied. Blank lines at the end of the file are left out."""
        blanks = 0
        for line in map(tidy, self.raw()):
            if line:
                yield from repeat("", blanks)
                yield line
            blanks = 0 if line else blanks + 1

    def raw(self) -> Iterator[str]:
        """Each line as written, without its line end; blank lines at the end too."""
        longest = limits.MAX_LINE_CHARACTERS
        with self._open() as text:
            for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
                if len(line := line.removesuffix("\n")) > longest:
                    detail = (
                        f"The line is longer than the limit of {longest:,} characters."
                        " Put each sentence on a line of its own."
                    )
                    raise self.file.error("line_too_long", detail, number)
                yield self._checked(line, number)

    def read(self, size: int = -1) -> str:
        """The first `size` characters, or the whole text."""
        with self._open() as text:
            return self._checked(text.read(size), 1)

    def count(self, pattern: str) -> int:
        """How many lines start with `pattern`, which must not match a line feed. It is quick."""
        start, found = re.compile(f"\n(?={pattern})"), 0
        with self._open() as text:
            while block := text.read(2**20) + text.readline(limits.MAX_LINE_CHARACTERS):
                found += len(start.findall("\n" + block.removesuffix("\n").lstrip(BOM)))
        return found

    def check_count(self, pattern: str) -> None:
        """Refuse too many sentences at once. Each has a line that starts with `pattern`."""
        if self.most_lines > limits.MAX_SENTENCES:
            limits.check_count(self.count(pattern), self.file.name)

    def start(self) -> str:
        """Enough of the text to tell its format."""
        return self.read(_START_SIZE)

    @contextmanager
    def _open(self) -> Iterator[IO[str]]:
        with unpacked(self.file) as stream:
            try:
                # Bytes that don't decode become lone surrogates, so that their line can be named.
                yield TextIOWrapper(stream, self.encoding, errors="surrogateescape")
            except UnicodeError:
                raise self._bad_encoding(None) from None

    def _checked(self, text: str, first_line: int) -> str:
        if is_storable(text):
            return text.replace(BOM, "")  # Joining files leaves these in the middle, too.
        at = next(_UNSTORABLE.finditer(text)).start()
        line = first_line + text.count("\n", 0, at)
        if text[at] == "\0":
            detail = "The line contains a NUL character, which is not text. Remove it."
            raise self.file.error("nul_character", detail, line)
        raise self._bad_encoding(line)

    def _bad_encoding(self, line: int | None) -> InputError:
        detail = f"The {'line' if line else 'file'} is not valid {self.encoding}."
        return self.file.error("bad_encoding", f"{detail} Save the whole file as UTF-8.", line)


def read_lines(file: InputFile, encoding: str | None = None) -> Lines:
    """`file` as text, in `encoding` or else in the one detected, which the result names.

    A file that is empty, too large or not text is refused at once.
    """
    with unpacked(file) as stream:
        head = stream.read(4096)
    most_lines, non_ascii = _scan(file)
    # Zero bytes mean UTF-16, which can't be cut into sentences before it is decoded.
    sample = [head] if b"\0" in head else non_ascii
    encoding = _known(file, encoding) if encoding else _encoding_of(sample)
    lines = Lines(file, encoding, most_lines)
    if kind := _other_file_type(head, lines):
        detail = f"This seems to be {kind}. Save the sentences as a plain text file."
        raise file.error("not_text", detail)
    if not lines.start().strip() and not lines.count(r"[^\S\n]*\S"):
        raise file.error("empty_file", "The file is empty.")
    return lines


@contextmanager
def unpacked(file: InputFile) -> Iterator[IO[bytes]]:
    """The file's bytes, through gzip if it is compressed."""
    try:
        with file.open() as stream:
            is_gzip = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if is_gzip else stream
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        detail = "The compressed file is damaged or incomplete. Copy or compress it again."
        raise file.error("damaged_file", detail) from error


def check_size(file: InputFile, size: int) -> None:
    """Refuse `file` if `size`, in bytes, is over the limit."""
    if size > limits.MAX_BYTES:
        detail = (
            f"The file is larger than the limit of {limits.MAX_BYTES // 2**20} MB. Split it into"
            " smaller files."
        )
        raise file.error("too_large", detail)


def check_unpacked(file: InputFile, size: int, packed: int) -> None:
    """Refuse `file` if `size` bytes are over the limit, or too many to come from `packed` ones."""
    if size > max(limits.PACKING_JUDGED_FROM, packed * limits.MAX_PACKING):
        detail = (
            f"The file unpacks to over {limits.MAX_PACKING} times its size."
            " Save the sentences as a plain CSV, JSONL or text file."
        )
        raise file.error("too_large", detail)
    check_size(file, size)


def _scan(file: InputFile) -> tuple[int, list[bytes]]:
    """Hold the file to the limits. Return a bound on its lines, and its first non-ASCII sentences.

    Only these tell the encoding: English around them would outweigh a few Czech ones.
    """
    size = feeds = returns = 0
    packed = file.size()
    non_ascii: list[bytes] = []
    with unpacked(file) as stream:
        while chunk := stream.read(2**20) + stream.readline(_START_SIZE):
            size += len(chunk)
            feeds += chunk.count(b"\n")
            returns += chunk.count(b"\r")
            check_unpacked(file, size, packed)
            if max(feeds, returns) > limits.MAX_LINES:
                detail = (
                    f"The file has more than {limits.MAX_LINES:,} lines, which is the limit. Split"
                    " it into smaller files."
                )
                raise file.error("too_many_lines", f"{detail} Split it.")
            if sum(map(len, non_ascii)) < _START_SIZE and not chunk.isascii():
                non_ascii += filterfalse(bytes.isascii, _BETWEEN_SENTENCES.split(chunk))
    return feeds + returns + 1, non_ascii[:_SENTENCES_TO_JUDGE]


def _encoding_of(sample: list[bytes]) -> str:
    # For one bad byte in UTF-8, chardet would name an encoding that garbles every other accent.
    is_broken = [b"\0" in part or part.decode(errors="ignore").encode() != part for part in sample]
    if sum(is_broken) * 2 <= len(sample):
        return "UTF-8"
    content = b"\n".join(sample)
    found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)
    name = found["encoding"] or "UTF-8"
    return _NAME_OF_CODEC.get(lookup(name).name, name)


def _other_file_type(head: bytes, lines: Lines) -> str | None:
    """What the file is, if not text. Signatures alone won't do: “The free …” is a movie's."""
    for signature, kind in _UNKNOWN_TO_PUREMAGIC.items():
        if head.startswith(signature):
            return kind
    try:
        found = puremagic.magic_string(head.lstrip())[0]
    except (puremagic.PureError, ValueError, IndexError):
        return None
    if found.extension in _DOCUMENTS:
        return _DOCUMENTS[found.extension]
    with suppress(InputError):
        if b"\0" not in head or found.mime_type.startswith("text/") or lines.start():
            return None
    if found.mime_type.startswith("image/"):
        return "an image"
    return _BINARIES.get(found.extension, f"a {found.extension or 'binary'} file")


def _known(file: InputFile, encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        detail = f"There is no encoding named {quoted(encoding)}. Try UTF-8."
        raise file.error("unknown_encoding", detail) from None
    return encoding
