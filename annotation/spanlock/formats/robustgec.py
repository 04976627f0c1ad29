"""The released RobustGEC benchmark, from a folder or from its authors' repository."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from spanlock.cases import Case, Variant
from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.extraction.cache import cache_folder
from spanlock.files.inputs import InputFile
from spanlock.files.writing import write_atomically
from spanlock.formats.para import write_para
from spanlock.formats.reading import Need, read

REPOSITORY = "HillZhang1999/RobustGEC"
COMMIT = "1c5787b3c6288a45f0d99b883a501c02b54812a1"
TERMS = (
    "RobustGEC is the work of Yue Zhang, Leyang Cui, Enbo Zhao, Wei Bi, Shuming Shi and their"
    " annotators (EMNLP 2023). Its repository has the MIT licence, but its sentences come from"
    " CoNLL-2014, BEA-2019 (W&I+LOCNESS) and TEM-8, which have terms of their own. Use them for"
    " research, cite the corpora too, and check those terms before you pass the text on."
)
CITATION = """@inproceedings{zhang2023robustgec,
  title = {{RobustGEC}: Robust Grammatical Error Correction Against Subtle Context Perturbation},
  author = {Zhang, Yue and Cui, Leyang and Zhao, Enbo and Bi, Wei and Shi, Shuming},
  booktitle = {Proceedings of EMNLP},
  pages = {16780--16793},
  year = {2023}
}"""

_MAX_BYTES = 2**24
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Source:
    """Where the subsets' folders are, and the SHA-256 of each one's `para.txt`."""

    url: str
    checksums: Mapping[str, str]


RELEASED = Source(
    f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}/benchmark",
    {
        "bea19": "090b7176294aeee9a0db4adcdfc16f9c6da41c9494ac69bb3c9fb5ab96b60e63",
        "conll14": "e437659ca765b78ef88fee8ffe92e6112c056b91fe2bbec5162bf165b2784acf",
        "tem8": "ace6617e8d8ede85132f54bf8694b298b7ac0208209cc0a33ee6fefb4266d559",
    },
)


class DownloadError(SpanlockError):
    """The benchmark could not be fetched, or is not what was expected."""


def load(folder: Path, source: Source = RELEASED) -> list[Case]:
    """The cases in `folder`, a clone of the repository or its `benchmark` folder.

    `source` has the checksums that they must match.
    """
    if (folder / "benchmark").is_dir():
        folder /= "benchmark"
    cases = []
    for subset, checksum in source.checksums.items():
        path = folder / subset / "para.txt"
        if not path.is_file():
            detail = f"There is no {subset}/para.txt here. Give a clone of {REPOSITORY}."
            raise InputError(Problem("not_robustgec", detail, str(folder)))
        file = InputFile.from_path(path)
        found = _cases(file)
        _verify(found, checksum, file)
        cases += _named(found, subset)
    return cases


def unpack(file: InputFile, source: Source = RELEASED) -> list[Case]:
    """The cases from a zip of the repository, or of its `benchmark` folder."""
    cases = _cases(file)
    if {case.subset for case in cases} != set(source.checksums):
        detail = (
            f"This is not a zip of {REPOSITORY}, whose subsets are {', '.join(source.checksums)}."
        )
        raise file.error("not_robustgec", detail)
    named = []
    for subset, checksum in source.checksums.items():
        # The checksum vouches for the text alone, so nothing else is kept.
        found = [
            Case(case.original, tuple(Variant(v.source, v.target) for v in case.variants))
            for case in cases
            if case.subset == subset
        ]
        _verify(found, checksum, file)
        named += _named(found, subset)
    return named


def download(source: Source = RELEASED) -> list[Case]:
    """The cases from the URL of `source`, 8 MB in all. Show people `TERMS` first."""
    cases = []
    for subset, checksum in source.checksums.items():
        url = f"{source.url}/{subset}/para.txt"
        advice = f"Try again, or clone {REPOSITORY} and load its folder."
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content = response.read(_MAX_BYTES)
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise DownloadError(f"Could not download {url}: {cause}. {advice}") from error
        if sha256(content).hexdigest() != checksum:
            raise DownloadError(f"The download from {url} does not match its checksum. {advice}")
        cases += _named(_cases(InputFile.from_bytes(url, content)), subset)
    return cases


def fetch(tell: Callable[[str], None]) -> list[Case]:
    """The cases from ./robustgec if that is there, else from the cache, else downloaded into it.

    `tell` gets the `TERMS` before a download.
    """
    if (here := Path("robustgec")).is_dir():
        return load(here, RELEASED)
    folder = cache_folder() / "robustgec"
    with suppress(InputError, OSError):
        return load(folder, RELEASED)
    tell(TERMS)
    cases = download(RELEASED)
    with suppress(OSError):
        for subset in RELEASED.checksums:
            (folder / subset).mkdir(parents=True, exist_ok=True)
            with write_atomically(folder / subset / "para.txt") as file:
                file.writelines(write_para(case for case in cases if case.subset == subset))
    return cases


def _cases(file: InputFile) -> list[Case]:
    return read([file], need=Need.VARIANTS).cases()


def _verify(cases: list[Case], checksum: str, file: InputFile) -> None:
    # Of the text as read, because Git on Windows checks files out with other line ends.
    if sha256(b"".join(write_para(cases))).hexdigest() != checksum:
        detail = (
            f"The file is not the released one. Check out commit {COMMIT[:7]}. If you changed the"
            " file on purpose, import it as a benchmark of your own."
        )
        raise file.error("wrong_checksum", detail)


def _named(cases: list[Case], subset: str) -> list[Case]:
    return [replace(case, subset=subset, id=f"{subset}-{n}") for n, case in enumerate(cases, 1)]
