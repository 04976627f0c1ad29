import gzip
import json
import re
import tracemalloc
import unicodedata
from io import BytesIO

import pyarrow
import pyarrow.parquet
import pytest
from click.testing import CliRunner

from spanlock.cases import Case, Pair
from spanlock.cli.main import main
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.zips import write_zip
from spanlock.formats.para import write_para
from spanlock.formats.predictions.reading import read_predictions
from spanlock.locks import Lock
from spanlock.scoring.counts import count_by_type
from spanlock.scoring.settings import DEFAULTS
from tests.library.formats.predictions import forms
from tests.library.formats.predictions.forms import QUIET, WARNED, jsonl, plain


def read(content, cases, name="out.txt"):
    return read_predictions(InputFile.from_bytes(name, content.encode()), cases)


def unchanged(*sources):
    return [Case(Pair(source, source), ()) for source in sources]


@pytest.mark.parametrize("name", QUIET)
def test_what_tools_write_gives_the_same_lines(name, cases, sources, wavering):
    found = read(QUIET[name](wavering, sources), cases, name)
    assert (list(found.lines), found.warnings) == (wavering, ())


@pytest.mark.parametrize("name", WARNED)
def test_what_is_no_part_of_a_sentence_is_taken_off_and_counted(name, cases, sources, wavering):
    found = read(WARNED[name](wavering, sources), cases)
    (warning,) = found.warnings
    assert list(found.lines) == wavering
    assert re.search("48 predictions .* removed", warning)


@pytest.mark.parametrize("name", ["out.txt", "out.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ["1 . Boil the water .", "2 . Add the tea .", "3 . Wait a while ."],
        ["1990 was a dry year .", "1991 was a wet year ."],
        ["The mean was 0.25", "Its error was 0.5"],
        ["Write <s> or </s> , then <pad> .", "Mail me@@ home ## now ."],
        ["It ends in </think> , you see .", "COVID-19 closed the school ."],
        ['" Come in , please . "', "He paid 1,000 pounds ; I paid none ."],
    ],
)
def test_the_sources_own_text_is_never_taken_off(texts, name):
    found = read(plain(texts), unchanged(*texts), name)
    assert (list(found.lines), found.warnings) == (texts, ())


def test_an_id_before_a_sentence_that_opens_with_a_number_is_told_from_it():
    texts = ["1 dog barks at night .", "2 cats sleep all day .", "40 hens lay eggs ."]
    numbered = plain(f"{n} {text}" for n, text in enumerate(texts, 1))
    assert list(read(numbered, unchanged(*texts)).lines) == texts


def test_a_number_that_the_system_wrote_stays():
    cases = unchanged("Three dogs bark at night .", "Three dogs bark at noon .")
    texts = ["3 dogs bark at night .", "3 dogs bark at noon ."]
    assert list(read(plain(texts), cases).lines) == texts


def test_sources_beside_predictions_without_a_header_raise_a_question(cases, sources, wavering):
    with pytest.raises(InputError, match="unclear which column"):
        read(plain(map("\t".join, zip(sources, wavering, strict=True))), cases)


@pytest.mark.parametrize(("ours", "theirs"), [("NFC", "NFD"), ("NFD", "NFC"), ("NFD", "NFD")])
def test_accents_take_the_benchmarks_form(ours, theirs):
    source, target = (
        unicodedata.normalize(ours, f"Zoë like the {word} .") for word in ("cafe", "café")
    )
    found = read(unicodedata.normalize(theirs, target), [Case(Pair(source, target), ())])
    assert found.lines == (target,)


def test_targets_with_decomposed_accents_are_still_the_targets():
    source, target = "She like the café .", "She likes the café ."
    text = unicodedata.normalize("NFD", f"input,corrected,mine\n{source},{target},{source}\n")
    assert read(text, [Case(Pair(source, target), ())], "out.csv").lines == (source,)


def test_failed_requests_are_named_until_a_retry_succeeds(cases, targets):
    results = [forms.openai_result(f"r-{n}", text) for n, text in enumerate(targets)]
    failures = [
        {"custom_id": "r-0", "response": None, "error": {"message": "It expired."}},
        {"custom_id": "r-1", "response": {"status_code": 500, "body": {}}, "error": None},
        {"custom_id": "r-2", "result": {"type": "canceled"}},
    ]
    with pytest.raises(InputError, match=r"failed \(3\): “r-0”, “r-1”, “r-2”.*It expired"):
        read(jsonl(failures + results[3:]), cases)
    assert list(read(jsonl(failures + results), cases).lines) == targets


@pytest.mark.parametrize(
    "refusal",
    [
        forms.anthropic_result("0", "", "refusal"),
        forms.openai_result("0", None, "content_filter"),
        {"custom_id": "0", "response": None, "error": {"code": "invalid_prompt", "message": "No."}},
    ],
)
def test_a_refused_request_is_uncorrected_until_a_retry_succeeds(refusal, cases, sources, targets):
    results = [forms.anthropic_result(str(n), text) for n, text in enumerate(targets)]
    found = read(jsonl([refusal, *results[1:]]), cases)
    assert list(found.lines) == [sources[0], *targets[1:]]
    assert "refused by the model" in found.warnings[0]
    assert list(read(jsonl([refusal, *results]), cases).lines) == targets


def test_cut_and_empty_answers_are_named_until_a_retry_succeeds(cases, targets):
    results = [forms.openai_result(str(n), text) for n, text in enumerate(targets)]
    flawed = [
        forms.anthropic_result("0", targets[0][:-4], "max_tokens"),
        forms.openai_result("1", " "),
        forms.openai_result("2", "<think>Hm.</think>"),
    ]
    with pytest.raises(InputError, match=r"\(3\): “0”, “1”, “2”\. The first was cut off"):
        read(jsonl(flawed + results[3:]), cases)
    assert list(read(jsonl(flawed + results), cases).lines) == targets


@pytest.mark.parametrize(
    ("form", "key", "result"),
    [("openai", "body", forms.openai_result), ("anthropic", "params", forms.anthropic_result)],
)
def test_a_batchs_ids_come_back(form, key, result, tmp_path, cases, targets):
    (benchmark := tmp_path / "para.txt").write_bytes(b"".join(write_para(cases)))
    arguments = [str(benchmark), str(output := tmp_path / "out.jsonl"), "--to", f"{form}-batch"]
    assert "needs --model" in CliRunner().invoke(main, ["convert", *arguments]).output
    arguments += ["--model", "m"]
    ran = CliRunner().invoke(main, ["convert", *arguments, "--extra-body", '{"temperature":null}'])
    assert "48 requests" in ran.output
    requests = [json.loads(line) for line in output.read_text().splitlines()]
    assert all(re.fullmatch("[a-zA-Z0-9_-]{1,64}", request["custom_id"]) for request in requests)
    assert requests[0][key]["messages"][0]["content"].endswith("My sister go to work by train.")
    assert "temperature" not in requests[0][key]
    assert requests[0][key].get("max_tokens", requests[0][key].get("max_completion_tokens")) > 8192
    results = [result(r["custom_id"], text) for r, text in zip(requests, targets, strict=True)]
    assert list(read(jsonl(reversed(results)), cases).lines) == targets
    with pytest.raises(InputError, match="These are a batch's requests"):
        read(output.read_text(), cases)


def test_a_batch_with_many_refusals_is_refused(cases, targets):
    results = [forms.anthropic_result(f"request-{n}", text) for n, text in enumerate(targets, 1)]
    for result in results[:2]:
        result["result"]["message"]["stop_reason"] = "refusal"
    with pytest.raises(InputError, match=r"2 of 48 requests .more than 2%. were refused"):
        read(jsonl(results), cases)


def test_references_are_no_systems_m2(cases, sources, targets):
    text = forms.m2(targets, sources).replace("|||0", "|||1", 1)
    with pytest.raises(InputError, match="second annotator"):
        read(text, cases)


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_another_schemes_types_stay_whole(tier):
    edits = [Lock(0, 1, "an", "ArtOrDet"), Lock(2, 3, "is", "Vt")]
    assert list(count_by_type([(edits, edits)], DEFAULTS, tier)) == ["ArtOrDet", "Vt"]


@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", b"a\n"), ("a.csv", b"a\n"), ("a.jsonl", b'""\n')]
)
def test_reading_stops_soon_after_the_count_is_passed(name, line, cases):
    file = InputFile.from_bytes(name, gzip.compress(line * 2_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="more than 1,096 predictions"):
            read_predictions(file, cases)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


def test_a_zip_of_many_subsets_is_opened_no_more_often_than_one_of_few():
    def openings(count):
        cases = [Case(Pair(f"No {n} .", ""), (), subset=f"part-{n}") for n in range(count)]
        members = [(f"{case.subset}.txt", [case.original.source.encode()]) for case in cases]
        file, opened = InputFile.from_bytes("a.zip", b"".join(write_zip(members))), []
        found = read_predictions(InputFile("a.zip", lambda: opened.append(1) or file.open()), cases)
        assert list(found.lines) == [case.original.source for case in cases]
        return len(opened)

    assert openings(30) == openings(3)


def test_reasoning_on_several_lines_may_be_in_some_replies_only_or_never_end(cases, targets):
    replies = [f"<think>\nHm.\n</think>\n\n{targets[0]}", "<think>\nHm,\nand"]
    replies += [f"<think>Hm.\n</think>{targets[2]}", *targets[3:]]
    found = read(plain([*replies, *targets]), cases * 2)
    assert list(found.lines) == [targets[0], "", *targets[2:], *targets]
    assert "3 predictions are written with reasoning" in found.warnings[0]
    assert "deleting the sentence (line 6)" in found.warnings[1]


def test_the_analysis_channel_is_reasoning(cases, targets):
    reply = "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{}<|return|>"
    assert list(read(plain(map(reply.format, targets)), cases).lines) == targets


def test_parquet_gives_the_same_lines(cases, targets):
    numbers, texts = zip(*forms.mixed(targets), strict=True)
    pyarrow.parquet.write_table(pyarrow.table({"id": numbers, "pred": texts}), file := BytesIO())
    found = read_predictions(InputFile.from_bytes("out.parquet", file.getvalue()), cases)
    assert (list(found.lines), found.warnings) == (targets, ())


def test_a_slip_through_most_of_the_file_is_not_called_a_shuffle():
    things = ["red kites", "wooden spoons", "old maps", "tin whistles", "silk hats", "blue jugs"]
    people = ["Al", "Bea", "Cyd", "Dov", "Eve", "Fay", "Gus"]
    texts = [f"{who} sells {thing} ." for who in people for thing in things]
    with pytest.raises(InputError, match=r"line 4: From this line on"):
        read(plain([*texts[:3], *texts[4:], texts[-1]]), unchanged(*texts))
