"""What would become a lock, though the file does not mean it as an error."""

import csv
import json
import unicodedata
from datetime import date
from io import BytesIO, StringIO
from random import Random
from string import ascii_lowercase

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

from spanlock.errors import InputError
from spanlock.files import limits
from spanlock.files.options import OptionError
from spanlock.files.xlsx import write_xlsx
from spanlock.formats.corpus.sentences import CorpusOptions


def table(rows, header=("source", "target")):
    csv.writer(text := StringIO()).writerows([header, *rows])
    return text.getvalue()


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def parquet(**columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("meaning", "target"),
    [("deletion", [""]), ("no-change", ["We sing ."]), ("leave-out", [])],
)
def test_empty_targets_are_counted_and_mean_what_the_option_says(read, workbook, meaning, target):
    rows = [("We sing .", ""), ("He sing .", "He sings ."), ("We sing .", " ")]
    for content in ([table(rows)], [workbook(Data=[("src", "tgt"), *rows])]):
        found = read(*content, empty_target=meaning)
        assert [sentence.target for sentence in found] == [*target, "He sings .", *target]
        assert "2 (lines 2, 4)" in read.warnings[0].detail


def test_a_null_target_is_empty_only_if_the_option_is_given(read):
    content = '{"source": "We sing .", "target": null}\n{"source": "I run .", "target": NaN}'
    assert read.problems(content) == [("empty_target", 1)]
    assert [s.target for s in read(content, empty_target="no-change")] == ["We sing .", "I run ."]


def test_a_deletion_that_an_edit_makes_is_no_empty_target(read):
    content = "S Bye .\nA 0 2|||U|||-NONE-|||REQUIRED|||-NONE-|||0\n"
    assert read.pairs(content, empty_target="no-change") == [("Bye .", "")]


def test_edits_whose_sentence_is_lost_are_not_given_to_the_one_above(read):
    edit = "A 1 2|||R|||{}|||REQUIRED|||-NONE-|||0\n"
    content = f"S He run .\n{edit.format('runs')}\n{edit.format('swims')}{edit.format('x')}"
    assert read.problems(content) == [("lost_sentence", 4)]
    assert read.pairs(content, skip_faulty=True) == [("He run .", "He runs .")]


@pytest.mark.parametrize("at", [0, 17, 37])
@pytest.mark.parametrize("side", [0, 1])
def test_a_slip_is_refused_at_its_first_line(read, pairs, at, side):
    columns = [list(column) for column in zip(*pairs, strict=True)]
    columns[side] = [*columns[side][:at], *columns[side][at + 1 :], "That was the end ."]
    assert read.problems(*map(lines, columns)) == [("slipped_lines", at + 1)]
    assert read.problems(table(zip(*columns, strict=True))) == [("slipped_lines", at + 2)]


def test_a_slip_in_any_reference_is_found_and_may_be_left_out(read, pairs):
    sources, targets = zip(*pairs, strict=True)
    slipped = [*targets[:10], targets[9], *targets[10:20], *targets[21:]]
    files = [*map(lines, (sources, targets, slipped))]
    assert read.problems(*files) == [("slipped_lines", 11)]
    assert read.pairs(*files, skip_faulty=True) == pairs[:10] + pairs[21:]


def test_a_slip_is_found_in_a_script_without_spaces(read):
    sources = [
        "我昨天去了公园玩得很高心",
        "他每天早上都喝一个咖啡",
        "这本书比那本书很有意思",
        "明天下雨的话我们不去爬山了",
    ]
    targets = [text + "。" for text in sources[1:] + sources[:1]]
    assert read.problems(lines(sources), lines(targets), tokenized=True) == [("slipped_lines", 1)]


def test_many_learners_writing_one_sentence_have_not_slipped(read):
    tries = ["Me at station waiting", "I wait at the station .", "Station is my wait", "Wait me"]
    assert len(read(table((text, "I am waiting at the station .") for text in tries))) == 4


@pytest.mark.parametrize(
    "cell",
    [
        """['He runs .', "He 's running ."]""",
        """['He runs .'\n "He 's running ."]""",
        """["He runs .","He 's running ."]""",
        """('He runs .', "He 's running .")""",
        """array(['He runs .', "He 's running ."], dtype=object)""",
        """[np.str_('He runs .'), np.str_("He 's running ."), None]""",
    ],
)
def test_a_list_in_a_cell_is_several_references(read, cell):
    content = table([("He run .", cell)])
    assert read.pairs(content) == [("He run .", "He runs .")]
    assert read.pairs(content, annotator=1) == [("He run .", "He 's running .")]


@pytest.mark.parametrize("text", ["[ Laughs ] He runs .", "[sic]", "( ' Hi ' )", "#1 fan !"])
def test_brackets_and_hashes_in_a_sentence_are_text(read, text):
    assert read.pairs(table([(text, text)]), tokenized=True) == [(text, text)]


@pytest.mark.parametrize(
    "openings",
    [
        ["gec: "],
        ["grammar:"],
        ["<fix> "],
        ["Please correct this sentence "],
        ["Task: fix the errors. Text: "],
        ["Fix the grammar: ", "Make this correct: ", "Remove all mistakes, please: "],
    ],
)
def test_an_instruction_before_the_sources_is_taken_off(read, pairs, openings):
    rows = [(openings[n % len(openings)] + s, t) for n, (s, t) in enumerate(pairs)]
    assert read.pairs(table([pairs[0], *rows[1:]])) == pairs
    assert read.warned == [("instruction", 3)]


@pytest.mark.parametrize(("before", "after"), [("Note : ", "Note : "), ("The ", "")])
def test_an_opening_that_is_text_or_an_error_stays(read, pairs, before, after):
    rows = [(before + source, after + target) for source, target in pairs]
    assert read.pairs(table(rows)) == rows


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#NAME?", "#WERT!", "Err:502", "nan"])
def test_a_spreadsheets_error_is_named_by_its_cell(read, workbook, error):
    rows = [("He run .", "He runs ."), ("We runs .", error)]
    for content in (table(rows), workbook(Data=[("src", "tgt"), *rows])):
        assert "line 3: Cell B3 contains" in str(read.refusal(content))
    assert read.problems(*map(lines, zip(*rows, strict=True))) == [("bad_cell", 2)]


def test_a_formula_gives_its_result_and_without_one_is_a_problem(read, workbook):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["src", *["He run ."] * 4])
        sheet.write(0, 1, "tgt")
        for row, result in enumerate(["He runs .", "#N/A", 0], 1):
            sheet.write_formula(row, 1, "=C1", None, result)
        sheet.write_string(4, 1, "=SUM(1)")
    assert read.problems(file.getvalue()) == [("bad_cell", 3), ("bad_cell", 4)]
    found = read(file.getvalue(), skip_faulty=True, tokenized=True)
    assert [sentence.target for sentence in found] == ["He runs .", "=SUM(1)"]
    never_opened = workbook(Data=[("src", "tgt"), ("He run .", "=A2")])
    assert "B2 contains a formula with no stored result" in str(read.refusal(never_opened))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ('I said "no".', "I said “no”.", 'I said " no " .'),
        ("She don’t mind.", "She doesn't mind.", "She does n’t mind ."),
        ("We\u200b sing.\u200b", "We si\xadng.", "We sing ."),
        ("We sing.", "\u200eWe sing\u200d.", "We sing ."),
    ],
)
def test_curly_quotes_and_invisible_characters_are_no_errors(read, source, target, expected):
    (sentence,) = read(table([(source, target)]))
    assert sentence.target == expected
    assert sentence.source == expected.replace("does", "do")
    assert read.warned == [("typography", 2)]


def test_an_emoji_keeps_its_joiner_and_a_missing_apostrophe_is_an_error(read):
    pair = ("Its a 👩\u200d🔬 .", "It’s a 👩\u200d🔬 .")
    assert read.pairs(table([pair]), tokenized=True) == [pair]


@pytest.mark.parametrize(
    "shape",
    [
        {"source": {"1": "We runs", "0": "He run"}, "target": {"1": "We run", "0": "He runs"}},
        {"a1": {"src": "He run", "tgt": "He runs"}, "a2": {"src": "We runs", "tgt": "We run"}},
        {"columns": ["src", "tgt"], "data": [["He run", "He runs"], ["We runs", "We run"]]},
        {"source": ["He run", "We runs"], "target": ["He runs", "We run"]},
    ],
)
def test_pandas_json_reads_as_clean(read, shape):
    assert read.pairs(json.dumps(shape)) == [("He run", "He runs"), ("We runs", "We run")]


def test_parquet_reads_as_clean(read):
    content = parquet(
        sentence=["He run ."],
        corrections=[["", "He runs ."]],
        Split=["dev"],
        day=[date(2024, 1, 2)],
        __index_level_0__=[7],
    )
    (found,) = read(content)
    assert (found.source, found.target, found.split) == ("He run .", "He runs .", "dev")
    assert found.extra == {"day": "2024-01-02"}
    assert read.problems(content[:-20]) == [("damaged_file", None)]


def test_a_formatted_cell_in_the_last_column_makes_no_columns(read):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for row, cells in enumerate([("before", "after"), ("He run .", "He runs .")]):
            sheet.write_row(row, 0, cells)
            sheet.write_blank(row, 16_383, None, bold)
    assert "The file has “before”, “after”. Choose" in str(read.refusal(file.getvalue()))


@pytest.mark.parametrize(
    "write",
    [
        lambda rows: [table(rows)],
        lambda rows: [table((f"{source}\nb", target) for source, target in rows)],
        lambda rows: [b"".join(write_xlsx([("src", "tgt"), *rows]))],
        lambda rows: [*map(lines, zip(*rows, strict=True))],
        lambda rows: [lines(json.dumps({"src": s, "tgt": t}) for s, t in rows)],
        lambda rows: [json.dumps([{"src": s, "tgt": t} for s, t in rows])],
        lambda rows: [parquet(src=[s for s, _ in rows], tgt=[t for _, t in rows])],
    ],
)
def test_too_many_rows_are_refused(read, monkeypatch, write):
    monkeypatch.setattr(limits, "MAX_SENTENCES", 5)
    assert len(read(*write([("a", "b")] * 5))) == 5
    assert read.problems(*write([("a", "b")] * 6)) == [("too_many_sentences", None)]


def test_a_header_line_past_any_file_is_no_option():
    with pytest.raises(OptionError, match="header_line"):
        CorpusOptions(header_line=2**63)


def test_objects_inside_records_do_not_count_as_rows(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SENTENCES", 5)
    record = {"id": 1, "src": "a", "tgt": "b", "notes": [{"id": 1}, {"id": 2}]}
    assert len(read(json.dumps([record] * 5))) == 5


def unrelated(count):
    """Pairs that have nothing in common with each other."""
    rng = Random(2)
    texts = [
        " ".join("".join(rng.sample(ascii_lowercase, 5)) for _ in range(7)) for _ in range(count)
    ]
    return [f"{text} go ." for text in texts], [f"{text} goes ." for text in texts]


@pytest.mark.parametrize(("lost", "count"), [(6, 40), (30, 90), (200, 1_300)])
@pytest.mark.parametrize("side", [0, 1])
def test_a_slip_of_many_lines_is_refused_and_may_be_left_out(read, lost, count, side):
    columns = list(unrelated(count))
    good = list(zip(*columns, strict=True))[:10]
    columns[side] = columns[side][:10] + columns[side][10 + lost :]
    columns[1 - side] = columns[1 - side][:-lost]
    assert read.problems(*map(lines, columns)) == [("slipped_lines", 11)]
    assert read.pairs(*map(lines, columns), skip_faulty=True) == good


@pytest.mark.parametrize(("ours", "theirs"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("text", ["Zoë {} the café .", "Zoë {} Chloé's café-bar in Bogotá."])
def test_accents_composed_on_one_side_are_no_errors(read, ours, theirs, text):
    source = unicodedata.normalize(ours, text.format("like"))
    (found,) = read(table([(source, unicodedata.normalize(theirs, text.format("likes")))]))
    assert found.target == found.source.replace("like", "likes")


@pytest.mark.parametrize(
    ("source", "target", "note"),
    [
        ("fix grammar {}", "{}", "instruction"),
        ("{}\nCorrection:", "{}", "wrapper"),
        ("Fix this: {}\n\n### Corrected text:", "{}", "wrapper"),
        ('Correct this sentence: "{}"', "{}", "wrapper"),
        ("{}", "Output: {}", "wrapper"),
        ("{}", "<pad> {}</s>", "wrapper"),
    ],
)
def test_what_a_training_file_puts_on_one_side_is_taken_off(read, pairs, source, target, note):
    rows = [(source.format(ours), target.format(theirs)) for ours, theirs in pairs]
    assert read.pairs(table(rows)) == pairs
    assert (note, 2) in read.warned


def test_an_entity_on_one_side_is_no_error(read):
    rows = [('He say " no " .', "He says &quot; no &quot; ."), ("Type &lt; .", "Type &lt; !")]
    assert read.pairs(table(rows), tokenized=True) == [(rows[0][0], 'He says " no " .'), rows[1]]


def test_printed_bytes_are_no_sentence(read):
    assert read.problems(table([(b"He run .", b"He runs .")])) == [("bad_cell", 2)]


def test_an_arrow_file_is_named(read):
    data = pyarrow.table({"source": ["He run ."], "target": ["He runs ."]})
    for write in (pyarrow.ipc.new_file, pyarrow.ipc.new_stream):
        with write(file := BytesIO(), data.schema) as writer:
            writer.write(data)
        assert "seems to be an Arrow" in str(read.refusal(file.getvalue()))


def test_a_cell_that_excel_would_cut_is_refused():
    with pytest.raises(InputError, match="32,767 characters"):
        list(write_xlsx([("source",), ("😀" * 17_000,)]))


def test_a_list_of_tokens_is_one_sentence_and_not_several_references(read, pairs):
    rows = [(source.split(), target.split()) for source, target in pairs]
    assert read.pairs(table(rows)) == pairs
    assert read.pairs(json.dumps([{"src": " ".join(s), "tgt": t} for s, t in rows])) == pairs
    (found,) = read(json.dumps([{"src": "Helo", "tgt": ["Hello", "Hallo"]}]))
    assert found.targets == ("Hello", "Hallo")


def test_an_instruction_without_a_space_is_taken_off_before_a_number_too(read, pairs):
    rows = [*pairs, ("4 dogs barks .", "4 dogs bark .")]
    assert read.pairs(table((f"gec:{source}", target) for source, target in rows)) == rows
