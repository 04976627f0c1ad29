"""Predictions for a whole benchmark, and for what is left of it, on what is left of it."""

from dataclasses import replace
from itertools import compress

import pytest

from spanlock.cases import Variant
from spanlock.cleaned import KEY, without_variants
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats.predictions.reading import (
    given_predictions,
    read_predictions,
    read_predictions_folder,
)
from tests.library.formats.predictions.forms import QUIET, WARNED, jsonl, plain

# The first and the last case lose every variant, and two cases lose none.
KEPT = [
    [bit == "1" for bit in it]
    for it in ["00000", "01011", "11111", "11110", "00001", "11111", "10100", "00000"]
]
STAYS = [flag for flags in KEPT for flag in (any(flags), *flags)]
IDS = [f"c{n}-{name}" for n in range(1, 9) for name in ("O", "A1", "A2", "A3", "A4", "A5")]


@pytest.fixture
def cleaned(cases):
    return without_variants(cases, KEPT)


def left(lines):
    return tuple(compress(lines, STAYS))


def read(content, cases, name="out.txt"):
    return read_predictions(InputFile.from_bytes(name, content.encode()), cases).lines


def refusal(*arguments):
    with pytest.raises(InputError) as caught:
        read(*arguments)
    return caught.value.problems[0]


@pytest.mark.parametrize("name", QUIET | WARNED)
def test_every_form_gives_the_same_lines_whole_or_cleaned(name, cleaned, wavering, sources):
    write = (QUIET | WARNED)[name]
    assert read(write(wavering, sources), cleaned, name) == left(wavering)
    assert read(write(left(wavering), left(sources)), cleaned, name) == left(wavering)


@pytest.mark.parametrize("name", ["out.txt", "out.jsonl"])
def test_ids_may_be_the_wholes_or_the_kept_ones_or_counted_anew(name, cleaned, targets):
    anew = [
        f"{case.id}-{f'A{n}' if n else 'O'}" for case in cleaned for n in range(len(case.samples))
    ]
    for ids, texts in ((IDS, targets), (left(IDS), left(targets)), (anew, left(targets))):
        rows = list(zip(ids, texts, strict=True))[::-1]
        records = jsonl({"key": id, "pred": text} for id, text in rows)
        content = plain(map("\t".join, rows)) if name == "out.txt" else records
        assert read(content, cleaned, name) == left(targets)


def test_cases_without_ids_keep_their_numbers(cases):
    cleaned = without_variants([replace(case, id="") for case in cases], KEPT)
    assert [case.id for case in cleaned] == ["2", "3", "4", "5", "6", "7"]


def test_subsets_splits_and_slices_find_their_lines(cases, targets, tmp_path):
    split = [replace(case, split="test" if n % 3 else "dev") for n, case in enumerate(cases)]
    cleaned = without_variants(split, KEPT)
    (tmp_path / "news.txt").write_text(plain(targets[:24]))
    (tmp_path / "essays.txt").write_text(plain(targets[24:]))
    assert read_predictions_folder(tmp_path, cleaned).lines == left(targets)

    def of(cases):
        return tuple(sample.target for case in cases for sample in case.samples)

    whole_test, test = ([it for it in some if it.split == "test"] for some in (split, cleaned))
    assert given_predictions(of(whole_test), test).lines == of(test)
    assert given_predictions(targets, cleaned[::-2]).lines == of(cleaned[::-2])


def test_cleaning_twice_leaves_both_earlier_files_readable(cleaned, targets):
    twice = without_variants(cleaned, [[n > 0 for n in range(len(it.variants))] for it in cleaned])
    wanted = tuple(sample.target for case in twice for sample in case.samples)
    by_id = jsonl({"id": id, "pred": it} for id, it in left(zip(IDS, targets, strict=True)))
    for content in (plain(targets), plain(left(targets)), by_id):
        assert read(content, twice) == wanted


def test_a_damaged_file_for_the_whole_benchmark_is_refused(cleaned, targets):
    short = refusal(plain(targets[1:]), cleaned)
    assert (
        "There are 47 predictions, but the benchmark has 26 sentences, and had 48" in short.detail
    )
    assert refusal(plain(targets[::-1]), cleaned).code == "unlike_sources"
    rows = [{"id": id, "pred": text} for id, text in zip(IDS, targets, strict=True)]
    lost = refusal(jsonl(row for row in rows if row["id"] != "c2-A4"), cleaned)
    assert "missing (1): “c2-A4”" in lost.detail
    numbered = jsonl({"id": n, "pred": text} for n, text in enumerate(targets[:27]))
    assert refusal(numbered, cleaned).code == "unknown_ids"


def test_a_record_that_is_not_of_the_variants_is_not_used(cleaned, targets):
    first, *others = cleaned
    rewritten = replace(
        first, variants=(Variant("A new one .", "A new one ."), *first.variants[1:])
    )
    for case in (rewritten, replace(first, extra={KEY: "yes"})):
        assert refusal(plain(targets), [case, *others]).code == "wrong_count"
