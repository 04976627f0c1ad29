"""Corpora with columns: CSV, TSV, XLSX and JSON."""

import csv
import json
from datetime import datetime
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock.files.inputs import InputFile
from spanlock.files.options import OptionError
from spanlock.files.spreadsheets import write_csv
from spanlock.files.xlsx import write_xlsx
from spanlock.formats import reading
from spanlock.formats.corpus.preview import preview_corpus
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions

PAIRS = [("Yes , he go ; I stay .", "Yes , he goes ; I stay ."), ('Say " hi " .', 'Say " hi " .')]
RECORDS = [{"source": source, "target": target} for source, target in PAIRS]


def saved(rows, delimiter=",", **dialect):
    csv.writer(text := StringIO(), delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("form", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize("names", [("Source", "Target"), ("src", "tgt"), ("original", "corrected")])
def test_a_table_with_a_title_empty_rows_and_extra_columns_reads_as_clean(
    read, workbook, form, names
):
    rows = [
        ["Essays, spring term"],
        [],
        ["ID", "Level", *names, "Subset"],
        [7, "A2", *PAIRS[0], "mail"],
        ["", "", "", "", ""],
        [8, "B1", *PAIRS[1], "exam"],
    ]
    found = read(workbook(Data=rows) if form == "xlsx" else saved(rows, form))
    assert [(s.id, s.subset, s.extra, s.line, s.source, s.target) for s in found] == [
        ("7", "mail", {"Level": "A2"}, 4, *PAIRS[0]),
        ("8", "exam", {"Level": "B1"}, 6, *PAIRS[1]),
    ]


def test_unknown_columns_are_asked_for_and_can_be_named(read):
    table = saved([("before", "after"), *PAIRS])
    assert "“before”, “after”" in str(read.refusal(table))
    assert read.pairs(table, source_column="before", target_columns=("after",)) == PAIRS
    assert read.problems(table, source_column="nope") == [("unknown_column", None)]


def test_two_columns_that_could_be_the_source_are_asked_about(read):
    assert read.problems("source,original,target\nexam,a,b\n") == [("columns_needed", 1)]


def test_a_file_of_sentences_alone_is_told_that_it_lacks_corrections(read):
    assert read.problems("He go .\nYes , he go .\nWe is here .\n") == [("no_targets", None)]


def test_two_columns_without_a_header_are_source_and_target(read):
    assert read.pairs("".join(f"{s}\t{t}\n" for s, t in PAIRS)) == PAIRS


def test_excels_delimiter_line_is_followed(read):
    assert read.pairs("sep=;\n" + saved([("source", "target"), *PAIRS], ";")) == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [('" He go', '" He goes'), ('and stay . "', 'and stays . "')],
        [("a", '" open'), ("b", 'close "')],
        [('" Hi , " she say .', '" Hi , " she says .')],
        [('" He go , I say . "', '" He goes , I say . "')],
    ],
)
def test_a_tsv_line_that_opens_with_a_quote_is_one_record(read, pairs):
    assert read.pairs("src\ttgt\n" + "".join(f"{s}\t{t}\n" for s, t in pairs)) == pairs


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_newline_inside_a_quoted_field_is_one_record(read, delimiter, quoting):
    rows = [("src", "tgt"), ("He\ngo", "He\r\ngoes"), ("a\tb", "c")]
    found = read(saved(rows, delimiter, quoting=quoting))
    assert [(s.source, s.target, s.line) for s in found] == [
        ("He go", "He goes", 2),
        ("a b", "c", 5),
    ]


@given(
    st.sampled_from([(",", csv.QUOTE_MINIMAL), (",", csv.QUOTE_ALL), ("\t", csv.QUOTE_ALL)]),
    st.lists(
        st.lists(st.sampled_from(["a", '"', " ", ",", "\t", "\n", '" ,', '" \t'])).map("".join),
        min_size=1,
    ),
)
def test_quoted_cells_come_back_as_they_were_saved(dialect, texts):
    pairs = [(f"{text} b", f"{text} c") for text in texts]
    content = saved([("sentence", "tgt"), *pairs], dialect[0], quoting=dialect[1]).encode()
    options = CorpusOptions(tokenized=True)
    found = reading.read([InputFile.from_bytes("corpus", content)], options)
    assert [(s.source.split(), s.target.split()) for s in found] == [
        (source.split(), target.split()) for source, target in pairs
    ]


def test_a_sentence_that_spells_a_columns_name_is_no_header(read):
    pairs = [*PAIRS, ("Incorrect .", "Correct ."), ("We is here .", "We are here .")]
    assert read.pairs("".join(f"{s}\t{t}\n" for s, t in pairs)) == pairs


def test_full_rows_above_the_header_are_left_out_only_on_request(read):
    table = saved([PAIRS[0], ("source", "target"), PAIRS[1]])
    assert read.problems(table) == [("rows_above_header", 1)]
    assert read.pairs(table, header_line=2) == PAIRS[1:]


def test_a_csv_quote_that_never_closes_is_refused_by_line(read):
    assert read.problems('src,tgt\na,b\n"c,d\ne,f\n') == [("bad_quotes", 3)]


@pytest.mark.parametrize("delimiter", ",\t")
def test_spaces_around_a_quoted_cell_are_harmless(read, delimiter):
    assert read.pairs(f'"src"{delimiter}"tgt"\n "a , b"  {delimiter} "c" \n') == [("a , b", "c")]


def test_text_after_a_closing_quote_is_refused_and_not_stripped_of_its_quotes(read):
    assert read.problems('src,tgt\na,b\n"Hi" she say,c\n') == [("bad_quotes", 3)]


@pytest.mark.parametrize(
    ("ending", "line"), [("", 2), (",\n", 3), ("\n{}]", 2), ("\n]\nmore", 3), (',\n{"a"\n:}]', 4)]
)
def test_a_broken_json_list_is_named_by_line(read, ending, line):
    content = '[\n{"source": "a", "target": "b"}' + ending
    assert read.problems(content) == [("bad_json", line)]


def test_json_lines_go_on_after_a_record_with_a_bare_line_break(read):
    content = "".join(f'{{"source": "{text}", "target": "z"}}\n' for text in ["a", "b\nc", "d"])
    assert [(s.source, s.line) for s in read(content)] == [("a", 1), ("b c", 2), ("d", 4)]


@pytest.mark.parametrize(
    "text", ["<r>a & b</r>", "=1+1", "a_x000D_b", "_x0041_x0042_", "a\x07b", "007"]
)
def test_a_written_workbook_gives_its_text_back(read, text):
    assert read.pairs(b"".join(write_xlsx([("src", "tgt"), (text, "b")]))) == [(text, "b")]


def test_rows_are_neither_cut_nor_padded(read):
    problems = read.problems("src,tgt\nYes, he go,Yes he goes\nalone\n,b\n")
    assert problems == [("too_many_cells", 2), ("missing_target", 3), ("empty_source", 4)]


def test_raw_text_is_tokenised_alike_on_both_sides(read):
    (sentence,) = with_locks(read("source,target\nShe don't like tea.,She doesn't like tea.\n"))
    assert sentence.source == "She do n't like tea ."
    assert [(lock.start, lock.end, lock.correction) for lock in sentence.locks] == [(1, 2, "does")]


def test_tokenised_text_keeps_its_own_tokens(read):
    pair = ("A well-known firm, Inc. say so .", "A well-known firm, Inc. says so .")
    assert read.pairs(*pair) == [pair]


def test_an_empty_one_of_several_references_is_absent(read):
    assert read.pairs("src,ref0,ref1\na,,b\nc,d,e\n") == [("a", "b"), ("c", "d")]
    assert read.pairs('{"src": "a", "references": ["b", "c"]}', annotator=1) == [("a", "c")]
    assert read.problems("src,ref0,ref1\na,,\n") == [("missing_target", 2)]


def test_the_sheet_with_the_columns_is_read_and_the_choice_reported(read, workbook):
    book = workbook(Notes=[["Read me"]], Data=[("src", "tgt"), *PAIRS])
    assert read.pairs(book) == PAIRS
    assert read.warned == [("other_sheets", None)]
    assert read.problems(book, sheet="Other") == [("unknown_sheet", None)]


def test_cells_of_any_type_are_text(read, workbook):
    rows = [("src", "tgt", "n", "day"), (4, "a_x000D_b", 3.0, datetime(2024, 1, 2))]  # noqa: DTZ001
    (sentence,) = read(workbook(Data=rows))
    assert (sentence.source, sentence.target) == ("4", "a b")
    assert sentence.extra == {"n": "3", "day": "2024-01-02"}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}),
        "\n\n".join(json.dumps(record, indent=1) for record in RECORDS),
        "\n".join(json.dumps({"pair": record}) for record in RECORDS),
    ],
)
def test_json_in_its_usual_shapes_reads_alike(read, content):
    assert read.pairs(content) == PAIRS


def test_a_json_list_longer_than_any_line_limit_is_read(read):
    records = [dict.fromkeys(("source", "target"), f"{'word ' * 100}{n}") for n in range(3000)]
    assert [s.source for s in read(json.dumps(records))] == [r["source"] for r in records]


def test_faulty_json_is_named_by_line(read):
    lines = ['{"source": "a", "target": "b"}', '{"source": "a"}', "3", '{"source": "a",']
    expected = [("missing_target", 2), ("not_a_record", 3), ("bad_json", 4)]
    assert read.problems("\n".join(lines)) == expected


def preview(content, **options):
    return preview_corpus([InputFile.from_bytes("upload", content)], **options)


def test_a_preview_shows_the_guesses_the_first_sentences_and_the_faults():
    shown = preview("Title\nsrc;tgt;L1\ncafé;b;fr\n;c;de\nd;e;it\n".encode("cp1252"), show=1)
    assert (shown.options.format, shown.options.delimiter) == ("table", ";")
    assert (shown.options.header_line, shown.options.source_column) == (2, "src")
    assert (shown.encodings, shown.columns) == (("Windows-1252",), ("src", "tgt", "L1"))
    assert ([s.source for s in shown.sentences], shown.sentence_count) == (["café"], 2)
    assert [fault.line for fault in shown.faults] == [4]
    assert shown.is_complete
    assert not shown.can_import
    assert CorpusOptions.from_json(json.loads(json.dumps(shown.options.to_json()))) == shown.options


def test_a_preview_lists_the_columns_that_it_asks_about():
    shown = preview(b"before,after\na,b\n")
    assert (shown.refusal.code, shown.columns) == ("columns_needed", ("before", "after"))


@pytest.mark.parametrize("row", [b"a,b\n", b",b\n"])
def test_a_preview_of_a_long_file_stops_early(row):
    shown = preview(b"src,tgt\n" + row * 50, check=10)
    assert not shown.is_complete
    assert shown.sentence_count + len(shown.faults) == 10


@pytest.mark.parametrize("values", [{"nope": 1}, {"annotator": "1"}, {"format": "pdf"}])
def test_options_from_json_are_checked(values):
    with pytest.raises(OptionError, match=next(iter(values))):
        CorpusOptions.from_json(values)


def test_a_single_record_is_not_taken_for_a_wrapper(read):
    assert read.pairs('{"source": "a", "target": "b", "notes": [{"by": "c"}]}') == [("a", "b")]


@pytest.mark.parametrize("text", ["'-ing' is hard", "'= a", "- a", "''+ a", "'tis"])
def test_an_opening_apostrophe_is_text_and_own_exports_round_trip(read, workbook, text):
    rows = [("src", "tgt"), (text, "b")]
    users = [saved(rows), saved(rows).encode("utf-8-sig"), saved(rows, quoting=csv.QUOTE_ALL)]
    own = [b"".join(write_csv(rows, delimiter)) for delimiter in ",\t"]
    for content in (*users, workbook(Data=rows), *own):
        assert read.pairs(content, tokenized=True) == [(text, "b")]


def test_two_sheets_of_sentences_are_asked_about(read, workbook):
    book = workbook(Spring=[("src", "tgt"), PAIRS[0]], Autumn=[("src", "tgt"), PAIRS[1]])
    assert read.problems(book) == [("sheet_needed", None)]
    assert read.pairs(book, sheet="Autumn") == PAIRS[1:]
