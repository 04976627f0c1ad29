"""Files damaged as people damage them give what they meant, or a message that names the place."""

import random
import re

import pytest

from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.spreadsheets import write_csv
from spanlock.formats.jsonl import write_jsonl
from spanlock.formats.para import write_para
from spanlock.formats.predictions.reading import read_predictions
from spanlock.formats.predictions.writing import write_predictions
from spanlock.formats.reading import Need, read
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo
from tests.library.formats.predictions.forms import QUIET, WARNED, mixed

TRIES = 10


def damaged(content, seed):
    """Each kind of damage at random places, with its name."""
    draw, lines = random.Random(seed), content.splitlines(keepends=True)
    for _ in range(TRIES):
        at, end = draw.randrange(max(len(lines) - 1, 1)), draw.randrange(len(content))
        before, here, after = lines[:at], lines[at : at + 1], lines[at + 1 :]
        blanked = re.sub(rb"(?<!-)[A-Z][a-z]* [^\t\"\n]{12,}", b"", here[0], count=1)
        yield f"lost {at + 1}", b"".join(before + after)
        yield f"doubled {at + 1}", b"".join(before + here + here + after)
        yield f"swapped {at + 1}", b"".join(before + after[:1] + here + after[1:])
        yield f"blanked {at + 1}", b"".join([*before, blanked, *after])
        yield f"cut {end}", content[:end]
    yield from ((f"cut -{end}", content[:-end]) for end in range(1, TRIES))


def read_or_refused(read, name, content, *more):
    """What `read` gives; or None for a refusal, which must name a line or a fault of the whole."""
    try:
        return read(InputFile.from_bytes(name, content), *more)
    except InputError as error:
        problems = error.problems
    whole = {"missing_ids", "damaged_file", "wrong_checksum", "empty_file", "not_a_benchmark"}
    assert any(problem.line or problem.code in whole for problem in problems), problems
    return None


def written(name):
    return lambda texts, _: b"".join(write_predictions(texts, name)).decode()


PREDICTIONS = {
    **QUIET,
    **{name: WARNED[name] for name in ("grepped", "numbered", "t5")},
    **{name: written(name) for name in ("own.jsonl", "own.json", "own.csv", "own.tsv")},
    "no-header.csv": lambda p, _: b"".join(write_csv((str(n), t) for n, t in mixed(p))).decode(),
}


@pytest.mark.parametrize("name", PREDICTIONS)
def test_damaged_predictions_are_never_misread_in_silence(name, cases, sources, wavering):
    content = PREDICTIONS[name](wavering, sources).encode()
    usual = read_predictions(InputFile.from_bytes(name, content), cases).warnings
    silent = []
    for damage, spoiled in damaged(content, name):
        if found := read_or_refused(read_predictions, name, spoiled, cases):
            is_told = any("line " in warning for warning in set(found.warnings) - set(usual))
            if list(found.lines) != wavering and not is_told:
                silent.append(damage)
    assert silent == []


@pytest.mark.parametrize(
    "write",
    [
        write_para,
        write_jsonl,
        lambda cases: write_release(cases, ReleaseInfo(name="A", version="1")),
    ],
    ids=["para", "jsonl", "release"],
)
def test_a_damaged_benchmark_holds_no_pair_that_it_did_not_mean(write, cases):
    meant = {(sample.source, sample.target) for case in cases for sample in case.samples}
    silent = []
    for damage, spoiled in damaged(b"".join(write(cases)), 1):
        found = (
            read_or_refused(
                lambda file: read([file], need=Need.VARIANTS).cases(), "benchmark", spoiled
            )
            or []
        )
        if not {(s.source, s.target) for case in found for s in case.samples} <= meant:
            silent.append(damage)
    assert silent == []
