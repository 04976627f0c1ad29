"""Benchmarks in and out: para.txt, JSONL, spreadsheets and the release archive."""

import json
import subprocess
import sys
from dataclasses import replace
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from spanlock.cases import Pair
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.spreadsheets import write_csv
from spanlock.files.xlsx import write_xlsx
from spanlock.files.zips import write_zip
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.jsonl import write_inputs_jsonl, write_jsonl
from spanlock.formats.para import write_inputs, write_para
from spanlock.formats.reading import Need, read
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo
from spanlock.locks import Lock

INFO = ReleaseInfo(
    name="Tea <b>",
    version="1.0",
    tools={"errant": "3.0.2"},
    agreement={"correctness": {"alpha": 0.8123, "variants": 1200}},
)


def benchmark(pieces):
    return read([InputFile.from_bytes("upload", b"".join(pieces))], need=Need.VARIANTS).cases()


def files(cases):
    archive = ZipFile(BytesIO(b"".join(write_release(iter(cases), INFO))))
    assert archive.testzip() is None
    return {name.removeprefix("Tea_b_-1.0/"): archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("subset", ["bea19", "conll14", "tem8"])
def test_released_files_survive_load_and_export_byte_for_byte(real_data, subset):
    folder = real_data / "robustgec" / subset
    cases = benchmark(write_jsonl(read_benchmark_path(folder / "para.txt")))
    assert b"".join(write_para(cases)) == (folder / "para.txt").read_bytes()
    assert b"".join(write_inputs(cases)) == (folder / "input.txt").read_bytes()


def test_the_stored_form_of_a_case_does_not_change(cases):
    assert next(write_jsonl(cases)) == (
        b'{"format_version":1,"id":"c1","subset":"mail","split":"train",'
        b'"source":"Ann like tea .","target":"Ann likes tea .",'
        b'"locks":[{"start":1,"end":2,"correction":"likes","type":"R:VERB:SVA"}],'
        b'"variants":[{"source":"Now Ann like tea .","target":"Now Ann likes tea .",'
        b'"perturbation":[{"start":0,"end":0,"text":"Now"}],"provenance":{"origin":"person",'
        b'"approval":"reviewed","author":"annotator-1","round":2,"assisted":true}}],'
        b'"extra":[{"name":"level","value":"B1"}]}\n'
    )


def test_inputs_have_ids_and_give_no_answer_away(cases):
    assert list(map(json.loads, b"".join(write_inputs_jsonl(cases[:1])).splitlines())) == [
        {"id": "c1-O", "subset": "mail", "source": "Ann like tea ."},
        {"id": "c1-A1", "subset": "mail", "source": "Now Ann like tea ."},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"O-S a\nO-T a\nA2-S b\nA2-T b\n", "line 3: The line should start with A1-S"),
        (b"O-S a\nO-T a\nA1-S b\n", "line 3: The case ends without its A1-T"),
        (b"O-S a\nO-T a\n", "no variants"),
        (b"Just a sentence .\n", "not a benchmark"),
        (b'{"format_version": 2}', "Upgrade Spanlock"),
        (b'{"source": "a", "target": 1, "variants": []}', "“target” must be text"),
    ],
)
def test_a_faulty_benchmark_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        benchmark([content])


def test_a_benchmark_read_as_a_corpus_brings_its_variants(read, cases):
    assert [sentence.case for sentence in read(b"".join(write_jsonl(cases)))] == cases
    assert read(b"".join(write_para(cases)))[0].variants[0].source == "Now Ann like tea ."


def test_the_authors_layout_gives_subsets_from_a_zip_or_a_folder(cases, tmp_path):
    paths = ["repo/b/para.txt", "repo/a/para.txt", "repo/a/dev/para.txt", "__MACOSX/c/para.txt"]
    packed = b"".join(write_zip((path, write_para(cases[:1])) for path in paths))
    assert [(case.subset, case.id) for case in benchmark([packed])] == [("a", "a-1"), ("b", "b-1")]
    ZipFile(BytesIO(packed)).extractall(tmp_path)
    assert read_benchmark_path(tmp_path / "repo") == benchmark([packed])


def test_an_archive_reads_back_packed_or_unpacked(cases, tmp_path):
    packed = b"".join(write_release(cases, INFO))
    ZipFile(BytesIO(packed)).extractall(tmp_path)
    assert benchmark([packed]) == read_benchmark_path(tmp_path) == cases


def test_exporting_at_another_time_gives_the_same_bytes(cases, monkeypatch):
    def export():
        return b"".join([*write_release(cases, INFO), *write_xlsx([["a"]])])

    first = export()
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert export() == first


def test_an_archive_starts_before_its_cases_have_ended(cases):
    stream = iter(cases * 1000)
    assert next(write_release(stream, INFO)).startswith(b"PK")
    assert next(stream, None)


def test_the_manifest_has_the_checksum_of_every_other_file(cases):
    found = files(cases * 400)
    manifest = json.loads(found.pop("manifest.json"))
    assert manifest["files"] == {
        path: {"bytes": len(content), "sha256": sha256(content).hexdigest()}
        for path, content in found.items()
    }
    assert (manifest["format_version"], manifest["tools"]) == (1, {"errant": "3.0.2"})
    assert found["benchmark/mail/para.txt"] == b"".join(write_para(cases[::2] * 400))
    assert found["benchmark/mail/test/input.txt"] == b"".join(write_inputs(cases[2:] * 400))


def test_a_changed_archive_is_refused(cases):
    found = files(cases)
    found["cases.jsonl"] = found["cases.jsonl"].replace(b"tea", b"tee")
    with pytest.raises(InputError, match="checksum"):
        benchmark(write_zip((path, [content]) for path, content in found.items()))


def test_the_card_has_the_figures_and_names_files_that_exist(cases):
    found = files(cases)
    card = found["README.md"].decode()
    assert "# Tea \\<b\\> 1.0" in card
    assert "| mail | 2 | 2 | 4.0 | 1.00 | 0.0% | 1 | 1 |" in card
    assert "| correctness | 0.812 | 1,200 |" in card
    configs = json.loads(card.partition("\nconfigs: ")[2].partition("\n")[0])
    paths = {path for split in configs[0]["data_files"] for path in split["path"]}
    assert paths == {path for path in found if path.startswith("data/")}


def test_subset_names_become_safe_and_distinct_folders(cases):
    names = ["../up", "A", "a", "", "default", "CON"]
    found = files([replace(cases[0], subset=name) for name in names])
    folders = {path.split("/")[1] for path in found if path.startswith("benchmark/")}
    assert folders == {"up", "A", "a_2", "all", "default_2", "CON_"}


def test_errant_compare_reads_the_m2(cases, tmp_path):
    (path := tmp_path / "input.m2").write_bytes(files(cases)["benchmark/mail/input.m2"])
    assert "S Now Ann like tea .\nA 2 3|||R:VERB:SVA|||likes" in path.read_text()
    script = Path(find_spec("errant").origin).with_name("commands") / "compare_m2.py"
    command = [sys.executable, script, "-hyp", path, "-ref", path]
    assert "\n4\t0\t0\t1.0" in subprocess.check_output(command, text=True)


def test_an_m2_file_that_cannot_be_whole_is_left_out_by_name(cases):
    barred = replace(cases[0], original=Pair("a", "|"), locks=(Lock(0, 1, "|", "R"),), variants=())
    found = files([barred, *cases[1:]])
    assert "benchmark/mail/originals.m2" not in found
    assert "benchmark/essays/originals.m2" in found
    assert "benchmark/mail/originals.m2 is left out" in found["README.md"].decode()


def test_spreadsheets_get_text_and_no_formula():
    row = ["=SUM(1)", "- a", "@b", "007", "<b>&"]
    assert (
        b"".join(write_csv([row])).decode() == '\ufeff"\'=SUM(1)","\'- a","\'@b","007","<b>&"\r\n'
    )
    sheet = openpyxl.load_workbook(BytesIO(b"".join(write_xlsx([row])))).active
    assert [(c.value, c.data_type, c.number_format) for c in sheet[1]] == [
        (v, "s", "@") for v in row
    ]


def test_an_archive_with_any_one_byte_damaged_is_read_or_refused(cases):
    """Fuzzing found that a damaged member let zlib's own error through."""
    packed = b"".join(write_zip([("a/para.txt", write_para(cases))]))
    codes = set()
    for index in range(len(packed)):
        try:
            benchmark([packed[:index], bytes([packed[index] ^ 0xFF]), packed[index + 1 :]])
        except InputError as error:
            codes.add(error.problems[-1].code)
    assert "damaged_file" in codes


def test_an_archive_inside_an_archive_is_not_opened(cases):
    inner = write_zip([("a/para.txt", write_para(cases))])
    with pytest.raises(InputError, match="seems to be a zip archive"):
        benchmark(write_zip([("a/para.txt", inner)]))
