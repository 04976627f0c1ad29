"""Whole essays, with character edits or with corrected essays beside them."""

import json

import pytest

from spanlock.edits import Span

TEXT = 'Dear Mr. Oak,\nI has a kite. It red. "Look!" she shout. Because it fly.'


def edit(old, new, after=""):
    start = TEXT.index(after + old) + len(after)
    return [start, start + len(old), new]


def essay(*edits, **fields):
    return json.dumps({"id": "k", "text": TEXT, "edits": [[0, list(edits)]], **fields})


def test_an_essay_with_character_edits_is_split_into_sentences(read):
    content = essay(
        edit("has", "have"),
        edit("", "is", after="It "),
        edit("shout", "shouts"),
        edit(". Because", ", because"),
        edit("fly", None),
        cefr="A1",
    )
    found = read(content)
    assert [(s.id, s.source, s.target) for s in found] == [
        ("k-1", "Dear Mr. Oak ,", "Dear Mr. Oak ,"),
        ("k-2", "I has a kite .", "I have a kite ."),
        ("k-3", "It red .", "It is red ."),
        (
            "k-4",
            '" Look ! " she shout . Because it fly .',
            '" Look ! " she shouts , because it fly .',
        ),
    ]
    assert (found[3].marks, found[3].extra) == ((Span(9, 10),), {"cefr": "A1", "essay": "k"})


def test_sentences_that_an_edit_joins_stay_together(read):
    found = read(essay(edit(".", ";", after="kite"), edit("It", "it")))
    assert (found[1].source, found[1].target) == (
        "I has a kite . It red .",
        "I has a kite ; it red .",
    )


def test_the_annotator_of_an_essay_can_be_chosen(read):
    content = essay(edits=[[0, [edit("has", "have")]], [1, [[*edit("has", "had"), "TV"]]]])
    assert read(content, annotator=1)[1].target == "I had a kite ."
    assert read.problems(content, annotator=2) == [("unknown_annotator", None)]


def test_edits_as_three_lists_are_read(read):
    edits = dict(zip(("start", "end", "text"), zip(edit("has", "have")), strict=True))
    assert read(essay(edits=edits))[1].target == "I have a kite ."


@pytest.mark.parametrize("edits", [[[5, 999, "x"]], [[0, 4, "x"], [2, 6, "y"]], [[1, "2"]]])
def test_an_essay_whose_edits_do_not_fit_is_named_by_line(read, edits):
    assert read.problems(f"{essay()}\n{essay(*edits)}") == [("bad_essay", 2)]


def test_offsets_that_no_longer_fit_the_words_are_refused(read):
    assert read.problems(essay(edit("has", "have"), text=f" {TEXT}")) == [("bad_essay", 1)]


def essays(**texts):
    return "".join(f"### essay_id = {id}\n{text}\n\n" for id, text in texts.items())


def test_essays_are_matched_by_id_and_split_into_aligned_sentences(read):
    sources = essays(a="I has a kite. It red it fly high.\nWe went out. And it rain.", b="Good by.")
    targets = essays(
        b="Goodbye.", a="I have a kite. It is red. It flies high. We went out, and it rained."
    )
    assert [(s.id, s.line, s.source, s.target) for s in read(sources, targets)] == [
        ("a-1", 2, "I has a kite .", "I have a kite ."),
        ("a-2", 2, "It red it fly high .", "It is red . It flies high ."),
        ("a-3", 3, "We went out . And it rain .", "We went out , and it rained ."),
        ("b-1", 6, "Good by .", "Goodbye ."),
    ]


def test_an_essay_that_one_file_lacks_is_named(read):
    both, one = essays(a="He run.", b="We runs."), essays(a="He runs.")
    assert read.problems(both, one) == [("missing_essay", 4)]
    assert read.problems(one, both) == [("unknown_essay", 4)]
    assert read.problems(both) == [("no_targets", None)]
    assert len(read(both, one, both)) == 2
