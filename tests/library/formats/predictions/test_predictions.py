import csv
import gzip
import io
import json
import random
import re
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from spanlock.cases import Case, Pair
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats.jsonl import sample_ids
from spanlock.formats.predictions.reading import (
    given_predictions,
    read_predictions,
    read_predictions_folder,
)
from spanlock.scoring import score


def plain(lines):
    return "".join(f"{line}\n" for line in lines)


def jsonl(records):
    return plain(map(json.dumps, records))


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def archive(members):
    data = io.BytesIO()
    with ZipFile(data, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return data.getvalue()


def shuffled(items):
    items = list(items)
    return random.Random(1).sample(items, len(items))


@pytest.fixture
def ids(cases):
    return [name for case in cases for name in sample_ids(case, 0)]


@pytest.fixture
def read(cases):
    def read(content, name="out.txt", **options):
        data = content.encode() if isinstance(content, str) else content
        return read_predictions(InputFile.from_bytes(name, data), cases, **options)

    return read


@pytest.fixture
def refusal(read, cases):
    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        message = str(caught.value)
        assert not any(sample.target[:20] in message for case in cases for sample in case.samples)
        return message

    return refusal


FORMS = {
    "plain.txt": lambda p, ids: plain(p),
    "windows.txt": lambda p, ids: "\ufeff" + "\r\n".join(f" {line}  " for line in p),
    "blank-end.txt": lambda p, ids: plain(p) + "\n\n",
    "packed.txt.gz": lambda p, ids: gzip.compress(plain(p).encode()),
    "strings.json": lambda p, ids: json.dumps(p, indent=1),
    "strings": lambda p, ids: json.dumps(p),
    "strings.jsonl": lambda p, ids: jsonl(p),
    "wrapped.json": lambda p, ids: json.dumps({"model": "x", "predictions": p}),
    "by-id.json": lambda p, ids: json.dumps(dict(shuffled(zip(ids, p, strict=True)))),
    "objects.json": lambda p, ids: json.dumps([{"output": text} for text in p]),
    "ids.jsonl": lambda p, ids: jsonl(
        shuffled({"id": i, "source": "x", "prediction": t} for i, t in zip(ids, p, strict=True))
    ),
    "numbered.jsonl": lambda p, ids: jsonl(
        shuffled(
            {"sentence_id": n, "model_output": t, "corrected": "x"} for n, t in enumerate(p, 1)
        )
    ),
    "a-case-a-line.jsonl": lambda p, ids: jsonl(
        shuffled({"id": f"c{n + 1}", "predictions": p[6 * n : 6 * n + 6]} for n in range(8))
    ),
    "ids.csv": lambda p, ids: table(
        [["ID", "Hypothesis"], *shuffled(zip(ids, p, strict=True))], ";"
    ),
    "one-column.csv": lambda p, ids: table([["prediction"], *zip(p)]),
    "own-name.csv": lambda p, ids: table([["my model"], *zip(p)]),
    "no-header.csv": lambda p, ids: table(zip(p)),
    "pandas.csv": lambda p, ids: table([["", "pred"], *shuffled(enumerate(p))]),
    "no-header.tsv": lambda p, ids: table(shuffled(zip(ids, p, strict=True)), "\t"),
    "table.txt": lambda p, ids: table(
        [["id", "output"], *shuffled(zip(ids, p, strict=True))], "\t"
    ),
    "book.xlsx": lambda p, ids: workbook([["id", "output"], *shuffled(zip(ids, p, strict=True))]),
    "one.zip": lambda p, ids: archive({"run/out.txt": plain(p)}),
    "subsets.zip": lambda p, ids: archive(
        {"essays/out.txt": plain(p[24:]), "m.news.jsonl": jsonl(p[:24])}
    ),
    "authors.txt": lambda p, ids: "".join(
        f"{i[3:]}-S x\n{i[3:]}-T y\n{i[3:]}-P {t}\n" + "\n" * i.endswith("5")
        for i, t in zip(ids, p, strict=True)
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_lines(name, read, wavering, ids):
    found = read(FORMS[name](wavering, ids), name)
    assert (list(found.lines), found.warnings) == (wavering, ())


def test_a_folder_holds_one_file_a_subset(tmp_path, cases, wavering):
    (tmp_path / "news.txt").write_text(plain(wavering[:24]))
    (tmp_path / "essays.txt").write_text(plain(wavering[24:]))
    assert list(read_predictions_folder(tmp_path, cases).lines) == wavering


def test_a_zip_without_a_subset_is_refused(refusal, wavering):
    assert "subset “essays”" in refusal(archive({"news.txt": plain(wavering[:24])}), "a.zip")


def test_another_encoding_is_reported(read, wavering):
    assert read(plain(wavering).encode("utf-16")).warnings == ("out.txt was read as UTF-16.",)


def test_a_column_that_cannot_be_guessed_is_asked_for(read, refusal, sources, targets):
    text = table([["small", "large"], *zip(sources, targets, strict=True)])
    assert "“small”, “large”" in refusal(text, "out.csv")
    assert "no column “huge”" in refusal(text, "out.csv", column="huge")
    assert list(read(text, "out.csv", column="large").lines) == targets


@pytest.mark.parametrize("name", ["corrected", "output", "response"])
def test_a_column_of_targets_is_passed_over(name, read, sources, targets, wavering):
    raw = [target.replace(" .", ".") for target in targets]
    for own in (wavering, sources):
        text = table([["input", name, "my_model"], *zip(sources, raw, own, strict=True)])
        found = read(text, "out.csv")
        assert list(found.lines) == own
        assert f"read from “my_model”, because “{name}” contains the targets" in found.warnings[0]
    assert list(read(text, "out.csv", column=name).lines) == raw


def test_targets_beside_two_systems_or_under_a_systems_name_raise_a_question(
    refusal, sources, targets, wavering
):
    rows = list(zip(sources, targets, wavering, sources, strict=True))
    assert "contains the targets" in refusal(table([["src", "output", "a", "b"], *rows]), "out.csv")
    records = ({"prediction": row[1], "other": row[2]} for row in rows)
    assert "contains the targets" in refusal(jsonl(records))


def test_secret_targets_decide_nothing(refusal, targets, wavering):
    messages = {
        refusal(
            table([["corrected", "mine"], *zip(*both, strict=True)]), "a.csv", use_targets=False
        )
        for both in ((targets, wavering), (wavering, targets))
    }
    assert len(messages) == 1


def test_two_systems_in_one_table_raise_a_question(refusal, sources, wavering):
    text = table([["src", "output", "mine"], *zip(sources, wavering, sources, strict=True)])
    assert "unclear which column" in refusal(text, "out.csv")


def test_an_empty_row_in_a_table_of_one_column_is_an_empty_prediction(refusal, targets):
    lines = [*targets[:6], "", *targets[7:]]
    assert "line 8: 1 of 48" in refusal(table([["prediction"], *zip(lines)]), "out.csv")


@pytest.mark.parametrize(
    ("spoil", "count", "hint"),
    [
        (lambda p: p[:14] + p[15:], 47, "Line 15 is the first that looks shifted"),
        (lambda p: p[:14] + p[13:], 49, "Line 15 is the first that looks shifted"),
        (lambda p: p[:12] + p[18:], 42, "Line 13 is the first that looks shifted"),
        (lambda p: ["prediction", *p], 49, "Line 1 is the first that looks shifted"),
        (
            lambda p: [x for line in p for x in (line, "")][:-1],
            95,
            "Remove them, starting at line 2",
        ),
        (lambda p: p[:-1], 47, "lines after line 47"),
        (lambda p: [*p, "Done."], 49, "Nothing before line 49"),
    ],
)
def test_a_wrong_count_is_refused_with_the_first_shifted_line(spoil, count, hint, refusal, targets):
    message = refusal(plain(spoil(targets)))
    assert f"{count} predictions, but the benchmark has 48" in message
    assert hint in message


@pytest.mark.parametrize(
    "spoil", [shuffled, lambda p: p[24:] + p[:24], lambda p: p[1:] + p[:1], lambda p: ["Hi"] * 48]
)
def test_lines_that_are_not_their_sources_are_refused(spoil, refusal, targets):
    assert re.search("don't resemble|resemble other sources", refusal(plain(spoil(targets))))


@pytest.mark.parametrize(("lost", "doubled"), [(50, 89), (49, 53), (0, 9), (130, 143)])
def test_two_slips_that_cancel_out_are_refused(lost, doubled, cases, targets):
    lines = targets * 3
    lines = lines[:lost] + lines[lost + 1 : doubled + 1] + lines[doubled:]
    with pytest.raises(InputError, match=rf"line {lost + 1}: From this line on"):
        given_predictions(lines, cases * 3)


def test_two_swapped_lines_are_refused(refusal, targets):
    lines = [*targets[:5], targets[6], targets[5], *targets[7:]]
    assert "line 6: From this line on" in refusal(plain(lines))


def test_one_answer_for_all_of_a_cases_variants_is_no_slip(read, cases):
    lines = [case.original.target for case in cases for _ in case.samples]
    assert list(read(plain(lines)).lines) == lines


def test_ids_missing_doubled_or_unknown_are_named(refusal, targets, ids):
    ids[1:3] = ["c1-O", "c9-A1"]
    message = refusal(jsonl({"id": i, "output": t} for i, t in zip(ids, targets, strict=True)))
    assert "line 3: Some ids are unknown (1): “c9-A1”" in message
    assert "Some ids are doubled (1): “c1-O”" in message
    assert "Some ids are missing (2): “c1-A1”, “c1-A2”" in message


@pytest.mark.parametrize("index", [6, 47])
def test_an_empty_line_is_a_deletion_with_a_note(index, cases, targets):
    cases, lines = cases * 2, [*targets[:index], "", *targets[index + 1 :], *targets]
    found = given_predictions(lines, cases, name="out")
    assert found.warnings == (
        f"out: 1 prediction is empty, and scored as deleting the sentence (line {index + 1}).",
    )
    sample = score(cases, found.lines).results[index // 6].samples[index % 6]
    assert [(e.start, e.end, e.correction) for e in sample.edits] == [
        (0, len(sample.source.split()), "")
    ]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (str.lower, "lower case"),
        (lambda text: text.replace("'", "’"), "curly quotes"),
        (lambda text: text.replace("chess", "<unk>"), "<unk>"),
    ],
)
def test_odd_habits_are_kept_and_counted(spoil, words, read, targets):
    lines = [*targets[:18], *map(spoil, targets[18:21]), *targets[21:]]
    found = read(plain(lines))
    (warning,) = found.warnings
    assert list(found.lines) == lines
    assert all(part in warning for part in ("3 predictions", words, "line 19"))


def test_empty_lines_over_two_percent_are_refused_unless_the_targets_are_empty(cases, targets):
    with pytest.raises(InputError, match=r"line 3: 2 of 48 predictions .more than 2%. are empty"):
        given_predictions([*targets[:2], "", "", *targets[4:]], cases)
    deleted = Case(Pair("Bye bye .", ""), ())
    assert given_predictions([*targets, ""], [*cases, deleted]).lines[-1] == ""


def test_a_newline_inside_a_json_answer_is_one_record(read, targets):
    text = jsonl({"output": target.replace(" ", "\n", 1)} for target in targets)
    assert list(read(text).lines) == targets


@pytest.mark.parametrize(
    ("record", "cause"), [({"output": None}, "not text"), ({"note": "x"}, "no “output”")]
)
def test_a_record_without_an_answer_is_refused(record, cause, refusal, targets):
    message = refusal(jsonl([record, {"output": targets[1]}]))
    assert "line 1" in message
    assert cause in message


def test_a_column_of_empty_predictions_is_refused(refusal, ids):
    assert "only empty ones" in refusal(jsonl({"id": name, "output": ""} for name in ids))


def test_a_benchmark_given_as_predictions_is_refused(refusal, cases):
    original = cases[0].original
    assert "no O-P line" in refusal(f"O-S {original.source}\nO-T {original.target}\n")


def test_runaway_outputs_are_scored(read, cases, targets):
    lines = ["My sister goes to " * 250, "Green ideas sleep furiously " * 50, *targets[2:]]
    found = read(plain(lines))
    assert "1 prediction is unlike the source" in found.warnings[-1]
    assert score(cases, found.lines).as_dict()["crs"] == 87.5


@pytest.mark.parametrize("text", ["so " * 3001, "a," * 1501, "x" * 40_001], ids=len)
def test_a_line_past_the_limit_is_refused(text, refusal, targets):
    message = refusal(plain([*targets[:4], text, *targets[5:]]))
    assert "line 5" in message
    assert "the limit is" in message


@pytest.mark.parametrize("ids", [[5, 7, 9, 11], [3, 1, 4, 2], ["w", "x", "y", "z"]])
def test_a_corpus_takes_its_own_ids(cases, ids):
    corpus = [Case(case.original, (), id=str(id)) for case, id in zip(cases, ids, strict=False)]
    rows = [{"id": id, "pred": case.original.target} for case, id in zip(corpus, ids, strict=True)]
    found = read_predictions(InputFile.from_bytes("out.jsonl", jsonl(rows).encode()), corpus)
    assert list(found.lines) == [case.original.target for case in corpus]


def test_an_answer_that_says_it_was_cut_is_refused(read, targets):
    rows = [{"response": text, "done_reason": "stop"} for text in targets]
    rows[2]["done_reason"] = "length"
    with pytest.raises(InputError, match=r"line 3.*cut off"):
        read(jsonl(rows), "out.jsonl")
