"""Every format that can hold several references keeps them."""

import csv
import io
import json
import zipfile

import pyarrow.parquet
import pytest
from click.testing import CliRunner

from spanlock.cases import Case, Pair
from spanlock.cli.convert import command as convert
from spanlock.cli.main import main
from spanlock.edits import Edit
from spanlock.errors import InputError
from spanlock.extraction import extract
from spanlock.files.inputs import InputFile
from spanlock.formats import jsonl, reading
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.perturbations import perturbed

PAIRS = [
    Pair('My cat sleep on " the mat " .', 'My cat sleeps on " the mat " .'),
    Pair(
        "My aunt buy bicycle today .",
        "My aunt bought a bicycle today .",
        other_targets=("My aunt buy bicycle today .", "My aunt buys bicycles today ."),
    ),
    Pair("My dog bark loud .", "My dog barks loud .", other_targets=("My dog barked loudly .",)),
]
A = "A {}|||R|||{}|||REQUIRED|||-NONE-|||{}\n".format


def read(*paths, **options):
    return list(reading.read([*map(InputFile.from_path, paths)], CorpusOptions(**options)))


def written(path, text):
    path.write_text(text)
    return path


def converted(source, name, *flags):
    result = CliRunner().invoke(convert, [str(source), str(source.with_name(name)), *flags])
    assert result.exit_code == 0, result.output
    return source.with_name(name), result.stderr


@pytest.fixture(scope="module")
def cases():
    return [
        Case(pair, (perturbed(pair, locks, [Edit(0, 1, "Her old")]),), str(number), locks=locks)
        for number, (pair, locks) in enumerate(zip(PAIRS, extract(PAIRS), strict=True))
    ]


@pytest.fixture
def benchmark_file(cases, tmp_path):
    return written(tmp_path / "in.jsonl", b"".join(jsonl.write_jsonl(cases)).decode())


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "tsv", "xlsx", "m2"])
def test_a_corpus_keeps_its_references_through_a_conversion(tmp_path, form):
    pairs = [*PAIRS, Pair("Yes yes .", "Yes .", other_targets=("",))]
    records = (
        {"source": it.source, "target": it.target, "other_targets": it.other_targets}
        for it in pairs
    )
    path, _ = converted(written(tmp_path / "in.json", json.dumps([*records])), f"out.{form}")
    assert [sentence.case.original for sentence in read(path)] == pairs


@pytest.mark.parametrize("form", ["jsonl", "csv", "xlsx", "zip"])
def test_a_benchmark_keeps_its_references_through_a_conversion(cases, benchmark_file, form):
    path, _ = converted(benchmark_file, f"out.{form}")
    assert [sentence.case for sentence in read(path)] == cases


def test_every_file_of_an_archive_holds_what_it_can(cases, benchmark_file):
    with zipfile.ZipFile(converted(benchmark_file, "out.zip")[0]) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    table = written(benchmark_file.with_name("cases.csv"), files["cases.csv"].decode())
    assert [sentence.case for sentence in read(table)] == cases
    assert {len(row) for row in csv.reader(io.StringIO(files["cases.csv"].decode()))} == {16}
    m2 = written(table.with_name("input.m2"), files["benchmark/all/input.m2"].decode())
    assert [it.targets for it in read(m2)] == [s.targets for case in cases for s in case.samples]
    data = pyarrow.parquet.read_table(io.BytesIO(files["data/all/test.parquet"]))
    assert data["other_targets"].to_pylist() == [list(it.other_targets) or None for it in PAIRS]
    assert b"`para.txt` holds only the first reference" in files["README.md"]


def test_target_and_locks_are_a_valid_case_of_the_first_reference_alone(cases, benchmark_file):
    record = jsonl.to_json(cases[1])
    for holder in record, *record["variants"]:
        del holder["other_targets"]
    assert jsonl.from_json(record) == read(benchmark_file, annotator=0)[1].case
    assert [lock["correction"] for lock in record["locks"]] == ["bought", "a"]
    assert not any("other" in key for key in jsonl.to_json(cases[0]))


@pytest.mark.parametrize("name", ["para.txt", "all.tgt"])
def test_a_format_of_one_reference_is_refused_until_one_is_chosen(benchmark_file, name):
    command = ["convert", str(benchmark_file), str(path := benchmark_file.with_name(name))]
    refused = CliRunner().invoke(main, command)
    assert (refused.exit_code, path.exists()) == (1, False)
    assert "Choose one with --annotator" in refused.stderr
    assert CliRunner().invoke(main, [*command, "--annotator", "2"]).exit_code == 0
    assert "Her old aunt buys bicycles today .\n" in path.read_text()


def test_an_annotator_can_be_picked_from_a_benchmark(benchmark_file):
    case = read(benchmark_file, annotator=2)[1].case
    assert case.variants[0].targets == ("Her old aunt buys bicycles today .",)
    assert {(lock.correction, lock.reference) for lock in case.locks} == {
        ("buys", 0),
        ("bicycles", 0),
    }
    with pytest.raises(InputError, match=r"no annotator 3\. The file has 0, 1, 2"):
        read(benchmark_file, annotator=3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it["variants"][0].pop("other_targets"), "as many “other_targets”"),
        (lambda it: it["other_locks"][0].update(reference=3), "from 1 to 2"),
        (lambda it: it.pop("other_locks"), "“other_locks” is missing"),
        (lambda it: it.update(other_targets=[1]), "list of texts"),
        (lambda it: it.update(other_targets=["a"] * 32), "over 32 references"),
    ],
)
def test_references_that_do_not_fit_their_case_are_refused(cases, change, message):
    change(record := jsonl.to_json(cases[1]))
    with pytest.raises(ValueError, match=message):
        jsonl.from_json(record)


def test_raw_parallel_references_are_all_tokenised_and_an_empty_one_is_absent(tmp_path):
    texts = ["It's rain, Jo.\n", "\n", "It’s raining, Jo.\n", "It's rainy, Jo.\n"]
    paths = [
        written(tmp_path / str(number), f"{text}Good day.\n") for number, text in enumerate(texts)
    ]
    assert read(*paths)[0].targets == ("It 's raining , Jo .", "It 's rainy , Jo .")
    assert read(*paths, annotator=2)[0].targets == ("It 's rainy , Jo .",)


def test_an_absent_m2_annotator_changed_nothing_only_where_the_file_has_bare_sentences(tmp_path):
    text = f"S a b\n{A('0 1', 'x', 0)}{A('1 2', 'y', 1)}\nS c d\n{A('0 1', 'z', 0)}\n"
    assert [it.targets for it in read(written(tmp_path / "a.m2", text))] == [
        ("x b", "a y"),
        ("z d",),
    ]
    assert read(written(tmp_path / "b.m2", f"{text}S e f\n\n"))[1].targets == ("z d", "c d")


def test_a_second_annotators_broken_edits_are_refused_too(tmp_path):
    text = f"S a b\n{A('0 1', 'x', 0)}{A('1 9', 'y', 1)}\n"
    with pytest.raises(InputError, match="line 3: The span 1 9"):
        read(written(tmp_path / "a.m2", text))


def test_essays_keep_each_annotator_who_does_not_join_the_sentence_to_another(tmp_path):
    text = "He go home. She stay here. We is glad."
    edits = [[0, [[3, 5, "goes"], [30, 32, "are"]]], [1, [[10, 15, ", and she"], [30, 32, "were"]]]]
    path = written(tmp_path / "a.jsonl", json.dumps({"text": text, "edits": edits}))
    assert [sentence.targets for sentence in read(path)] == [
        ("He goes home .",),
        ("She stay here .",),
        ("We are glad .", "We were glad ."),
    ]
    paths = [
        written(tmp_path / f"{verb}.md", f"### essay_id = 1\n{text.replace('is', verb)}\n")
        for verb in ("is", "are", "were")
    ]
    assert read(*paths)[2].targets == ("We are glad .", "We were glad .")
