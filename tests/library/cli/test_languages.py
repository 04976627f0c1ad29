"""The commands on text in other languages. All sentences are model-written."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

MUCGEC = """\
1\t我在New York很高心。\t我在New York很高兴。\t我在New York很开心。
2\t今天天气很好。\t没有错误
3\t桌子的跑了也蓝。\t无法标注
4\t他有三猫。\t他有三只猫。
"""
CASE = {
    "source": "我在New York很高心。",
    "target": "我在New York很高兴。",
    "variants": [{"source": "他们在New York很高心。", "target": "他们在New York很高兴。"}],
}
GERMAN = (
    "source\ttarget\nDie Kinder spielt im Winter draußen.\tDie Kinder spielen im Winter draußen.\n"
)
SPACED = re.compile("[\u4e00-\u9fff] [\u4e00-\u9fff]")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def records(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_mucgec_is_read_as_it_is(spanlock):
    done = spanlock("convert", write("dev.txt", MUCGEC), "out.jsonl", "--language", "zh")
    assert "“cannot be annotated”: 1 (line 3). They were left out" in done.stderr
    found = records("out.jsonl")
    assert [(it["id"], it["target"], it["language"]) for it in found] == [
        ("1", "我在New York很高兴。", "zh"),
        ("2", "今天天气很好。", "zh"),
        ("4", "他有三只猫。", "zh"),
    ]
    assert spanlock("convert", "out.jsonl", "out.m2").stderr.count("seems to be") == 0
    assert "A 6 7|||R:OTHER|||兴|||" in Path("out.m2").read_text(encoding="utf-8")


def test_mucgecs_predictions_are_scored_but_for_what_cannot_be_annotated(spanlock):
    answers = ["我在New York很开心。", "今天天气真好。", "桌子跑了。", "他有三猫。"]
    rows = [
        "\t".join([*line.split("\t")[:2], it])
        for line, it in zip(MUCGEC.splitlines(), answers, strict=True)
    ]
    write("dev.txt", MUCGEC)
    for lines in (rows, answers):
        write("out.txt", "\n".join(lines))
        report = json.loads(
            spanlock("score", "dev.txt", "out.txt", "--language", "zh", "--json").stdout
        )
        assert [report["original"][key] for key in ("tp", "fp", "fn")] == [1, 1, 1]
        assert "|language:zh|extractor:characters-1|" in report["signature"]
        assert "not ChERRANT's" in " ".join(report["warnings"])


@pytest.mark.parametrize("name", ["b.jsonl", "b.csv", "b.xlsx"])
def test_a_chinese_benchmark_keeps_its_language_and_gets_no_spaces(spanlock, name):
    spanlock("convert", write("in.jsonl", json.dumps(CASE)), "a.zip", "--language", "zh")
    with ZipFile("a.zip") as archive:
        files = {path.split("/", 1)[1]: archive.read(path).decode() for path in archive.namelist()}
    assert {Path(path).suffix for path in files if SPACED.search(files[path])} == {".m2"}
    assert 'language: ["zh"]' in files["README.md"]
    assert '"text":"他们"' in files["cases.jsonl"]
    spanlock("convert", "a.zip", name)
    spanlock("convert", name, "c.jsonl")
    assert Path("c.jsonl").read_text(encoding="utf-8") == files["cases.jsonl"]


def test_a_chinese_benchmark_is_audited_run_and_explained(spanlock):
    write("in.jsonl", json.dumps({**CASE, "language": "zh"}))
    audited = spanlock("audit", "in.jsonl", "--json")
    assert (json.loads(audited.stdout)["clean"], "English only" in audited.stderr) == (1, True)
    same = spanlock("predict", "in.jsonl", "--system", "identity").stdout
    assert same == f"{CASE['source']}\n{CASE['variants'][0]['source']}\n"
    write("out.txt", same.replace("高心", "高兴", 1))
    report = json.loads(spanlock("score", "in.jsonl", "out.txt", "--explain", "--json").stdout)
    assert (report["original"]["f"], report["strict_crs"]) == (100, 0)
    labels = {name: [it["label"] for it in found] for name, found in report["breakdowns"].items()}
    assert (labels["frequency"], labels["error_type"]) == (["very common"], ["R:OTHER"])
    assert (labels["distance"], labels["part_of_speech"]) == (["3–5"], [])
    assert (
        "他们" in spanlock("score", "in.jsonl", "out.txt", "--explain", "--html", "r.html").stdout
    )
    assert "<mark>他们</mark>在New York" in Path("r.html").read_text(encoding="utf-8")


def test_a_chinese_prediction_is_limited_by_its_characters(spanlock):
    write("in.jsonl", json.dumps({**CASE, "language": "zh"}))
    done = spanlock("score", "in.jsonl", write("out.txt", f"{CASE['source']}\n{'很高' * 2000}\n"))
    assert "4,000 tokens, and the limit is 3,000" in done.stderr


def test_the_default_prompt_names_the_language(spanlock):
    spanlock(
        "convert",
        write("de.tsv", GERMAN),
        "b.jsonl",
        "--to",
        "openai-batch",
        "--model",
        "m",
        "--language",
        "de",
    )
    (message,) = records("b.jsonl")[0]["body"]["messages"]
    assert "the German sentence" in message["content"]
    assert message["content"].endswith("\nDie Kinder spielt im Winter draußen.")


def test_german_is_read_as_german_unless_english_is_chosen(spanlock):
    write("de.tsv", GERMAN)
    write("de.txt", "Die Kinder spielen im Winter draußen.\n")
    for command in (
        ["convert", "de.tsv", "de.jsonl"],
        ["score", "de.tsv", "de.txt"],
        ["edits", "de.txt", "de.txt"],
    ):
        assert "read as German (de)" in spanlock(*command).output
    assert records("de.jsonl")[0]["language"] == "de"
    spanlock("convert", "de.tsv", "en.jsonl", "--language", "en")
    assert "language" not in records("en.jsonl")[0]


def test_chinese_is_scored_by_character_and_english_gives_the_old_counts(spanlock):
    write("zh.src", "他有三猫和两狗。\n我们明天一起去学校把。\n")
    write("zh.ref", "他有三只猫和两条狗。\n我们明天一起去学校吧。\n")
    write("zh.out", "他有三只猫和两狗。\n我们明天一起去学校吧。\n")
    for options, counts in (([], [2, 0, 1]), (["--language", "en"], [1, 1, 1])):
        done = spanlock("score", "zh.src", "zh.ref", "zh.out", "--json", *options)
        assert [json.loads(done.stdout)["original"][it] for it in ("tp", "fp", "fn")] == counts


def test_close_languages_are_asked_about(spanlock):
    text = "Jeg har boet i København i mange år, og jeg kan godt lide at cykle på arbejde."
    write("in.tsv", f"source\ttarget\n{text.replace('har', 'have')}\t{text}\n")
    asked = spanlock("convert", "in.tsv", "out.jsonl")
    assert asked.exit_code == 1
    assert "Danish (da) or Norwegian" in asked.stderr
    assert spanlock("convert", "in.tsv", "out.jsonl", "--language", "da").exit_code == 0


@pytest.mark.parametrize("options", [[], ["--language", "de"]])
def test_perturb_refuses_to_write_english_into_german(spanlock, options):
    corpus = write("de.tsv", GERMAN)
    done = spanlock("perturb", corpus, "-o", "out.jsonl", "--method", "rules", *options)
    assert (done.exit_code, Path("out.jsonl").exists()) == (1, False)
    assert "English words into this German text" in done.stderr


def test_a_column_of_the_writers_language_is_not_the_texts(spanlock):
    text = "We went to the station and buyed two tickets for the train ."
    write("in.tsv", f"source\ttarget\tlanguage\n{text}\t{text.replace('buyed', 'bought')}\tde\n")
    spanlock("convert", "in.tsv", "out.m2")
    assert "R:VERB" in Path("out.m2").read_text(encoding="utf-8")


def test_document_headers_are_left_out_on_import_but_keep_their_predictions(spanlock):
    noop = "A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0"
    edit = "A 1 2|||G|||іде|||REQUIRED|||-NONE-|||0"
    write("uk.m2", f"S # 0007\n{noop}\n\nS Він іду додому .\n{edit}\n")
    spanlock("convert", "uk.m2", "out.jsonl", "--language", "uk")
    assert [it["target"] for it in records("out.jsonl")] == ["Він іде додому ."]
    write("out.txt", "# 0007\nВін іде додому.\n")
    done = spanlock("score", "uk.m2", "out.txt", "--language", "uk", "--gleu", "--json")
    assert json.loads(done.stdout)["original"]["f"] == 100


@pytest.mark.parametrize(
    ("code", "corpus", "predictions", "least", "most"),
    [
        ("zh", "MuCGEC_dev.txt", "example_pred_dev.txt", 36.22 - 1.5, 36.22 + 1.5),
        ("uk", "valid.m2", "valid.tgt.tok", 97, 100),
    ],
)
def test_real_scores_are_near_the_official_ones(
    spanlock, real_data, code, corpus, predictions, least, most
):
    paths = [str(real_data / "languages" / code / name) for name in (corpus, predictions)]
    done = spanlock("score", *paths, "--language", code, "--resamples", "0", "--json")
    assert least <= json.loads(done.stdout)["original"]["f"] <= most


def test_an_annotator_whose_word_edits_overlap_is_not_left_out_of_exact_spans(spanlock):
    edits = [(1, 3, "非常 高兴", 0), (2, 3, "高兴", 0), (2, 3, "开心", 1)]
    lines = [f"A {a} {b}|||S|||{text}|||REQUIRED|||-NONE-|||{who}\n" for a, b, text, who in edits]
    files = write("gold.m2", "S 我们 很 高心\n" + "".join(lines)), write("out.txt", "我们很高兴\n")
    refused = spanlock("score", *files, "--language", "zh", "--metric", "errant")
    assert (refused.exit_code, "overlaps the span on line 2" in refused.stderr) == (1, True)
    done = spanlock("score", *files, "--language", "zh")
    assert (done.exit_code, "Only the MaxMatch" in done.stdout) == (0, True)
