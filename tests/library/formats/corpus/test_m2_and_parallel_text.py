import subprocess
import sys

import pytest

from spanlock.edits import Span
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.m2 import format_block, read_m2
from spanlock.locks import Lock


def block(*edits, source="I saw cat ."):
    lines = [f"A {edit}|||REQUIRED|||-NONE-|||{annotator}" for edit, annotator in edits]
    return "\n".join([f"S {source}", *lines, "\n"])


@pytest.mark.parametrize(
    ("edits", "target"),
    [
        (["-1 -1|||noop|||-NONE-"], "I saw cat ."),
        (["2 3|||U:NOUN|||-NONE-"], "I saw ."),
        (["2 3|||U:NOUN|||"], "I saw ."),
        (["2 2|||M:DET|||a||the"], "I saw a cat ."),
        (["2 2|||M:DET|||the", "2 2|||M:ADJ|||big"], "I saw the big cat ."),
        (["2 3|||R:NOUN|||dog", "2 2|||M:DET|||a"], "I saw a dog ."),
    ],
)
def test_edits_make_the_target(read, edits, target):
    assert read.pairs(block(*((edit, 0) for edit in edits))) == [("I saw cat .", target)]


@pytest.mark.parametrize("between", ["", "\n", "\n\n"])
def test_blank_lines_between_blocks_do_not_matter(read, between):
    one = block(("2 3|||R|||cats", 0)).strip()
    assert read.pairs(f"{one}\n{between}{one}") == [("I saw cat .", "I saw cats .")] * 2


def test_an_annotator_without_lines_in_a_block_made_no_change(read):
    content = block() + block(("2 3|||R|||cats", 0)) + block(("2 2|||M|||a", 1))
    assert [s.target for s in read(content, annotator=1)] == [*["I saw cat ."] * 2, "I saw a cat ."]
    assert read.problems(content, annotator=2) == [("unknown_annotator", None)]


@pytest.mark.parametrize(
    "edit", ["2 3|||UNK|||cat", "2 3|||Um|||", "2 3|||UNK|||", "2 3|||Um|||dog"]
)
def test_an_uncorrected_error_is_locked_and_not_applied(read, edit):
    (sentence,) = with_locks(read(block((edit, 0))))
    assert (sentence.target, sentence.marks) == ("I saw cat .", (Span(2, 3),))
    assert sentence.locks == (Lock(2, 3, "cat", "UNK"),)


def test_bad_spans_are_named_by_line_and_the_rest_may_be_imported(read):
    content = block(("4 9|||R|||x", 0)) + block(("0 2|||R|||x", 0), ("1 3|||R|||y", 0)) + block()
    faults = [("span_out_of_range", 2), ("overlapping_spans", 6)]
    assert read.problems(content) == faults
    assert [sentence.line for sentence in read(content, skip_faulty=True)] == [8]
    assert read.warned == faults


def test_raw_blocks_keep_every_line_as_written():
    content = block(("2 2|||M:DET|||a||the", 0), ("9 9|||Um|||-NONE-", 3))
    (found,) = read_m2(InputFile.from_bytes("gold.m2", content.encode()))
    assert [(a.start, a.type, a.correction, a.annotator, a.line) for a in found.annotations] == [
        (2, "M:DET", "a||the", 0, 2),
        (9, "Um", "-NONE-", 3, 3),
    ]


def test_blocks_are_written_as_errant_writes_them():
    written = format_block("I saw cat .", [Lock(2, 2, "a", "M:DET")], [])
    assert written == block(("2 2|||M:DET|||a", 0), ("-1 -1|||noop|||-NONE-", 1))


@pytest.mark.parametrize("correction", ["a|b", "a | b", "| b"])
def test_bars_survive_a_round_trip(read, correction):
    written = format_block("x ||| y |", [Lock(0, 1, correction, "R:OTHER")])
    assert read.pairs(written) == [("x ||| y |", f"{correction} ||| y |")]


@pytest.mark.parametrize("correction", ["|", "a||b", "a ||| b"])
def test_bars_that_would_be_misread_are_refused_by_name(correction):
    with pytest.raises(InputError, match="I saw cat"):
        format_block("I saw cat .", [Lock(0, 1, correction, "R:OTHER")])


def test_a_repeated_sentence_is_reported_and_kept(read):
    assert len(read(block() + block(source="Other .") + block())) == 3
    assert ("repeated_sentence", 5) in read.warned


def test_parallel_files_of_unequal_length_are_refused_with_both_counts(read):
    sources = [f"s{n} t{n}" for n in range(9)]
    refusal = read.refusal("\n".join(sources), "\n".join(sources[:2] + sources[3:]))
    assert "line 3: The file has 8 lines, but corpus has 9" in str(refusal)


def test_an_empty_reference_is_absent_but_a_lone_empty_target_is_refused(read):
    assert read.pairs("a\nb\n", "\nc\n", "d\ne\n") == [("a", "d"), ("b", "c")]
    assert "2 (lines 1, 3)" in str(read.refusal("a\nb\nc\n", "\nd\n\n"))


def test_targets_that_correct_nothing_are_refused(read, pairs):
    sources = "\n".join(source for source, _ in pairs)
    comments = "\n".join(f"Wrong form in no. {number}" for number in range(len(pairs)))
    assert read.problems(sources, comments, skip_faulty=True) == [("unlike_targets", None)]


def test_two_whole_corpora_are_not_taken_for_parallel_text(read):
    content = block(("2 3|||R|||cats", 0))
    assert read.problems(content, content) == [("not_parallel", None)]


def test_reading_tokenised_text_does_not_import_spacy():
    script = f"""
import sys
sys.path[:0] = {sys.path}
from spanlock.formats import reading
from spanlock.files.inputs import InputFile
assert list(reading.read([InputFile.from_bytes("a", b"src,tgt\\nHe go .,He goes .")]))
sys.exit("spacy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("pattern", "count"),
    [("bea19-dev.m2", 4384), ("conll14-test.m2", 1312), ("wi-*-C.m2", 10783), ("jfleg/*", 754)],
)
def test_real_corpora_are_read_whole(read, real_data, pattern, count):
    paths = sorted((real_data / "corpora").glob(pattern), key=lambda path: "ref" in path.suffix)
    assert len(read(*(path.read_bytes() for path in paths))) == count
