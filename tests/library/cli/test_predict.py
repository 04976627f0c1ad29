import gzip
import json
import os
import signal
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.files.inputs import InputFile
from spanlock.files.zips import write_zip
from spanlock.formats.jsonl import write_inputs_jsonl, write_jsonl
from spanlock.formats.para import write_inputs, write_para
from spanlock.formats.predictions.reading import read_predictions

CASES = [
    Case(Pair("He go home .", "He goes home ."), (Variant("He go out .", "He goes out ."),)),
    Case(Pair("I 'm a café .", "I 'm at a café ."), (Variant("I 'm a bar .", "I 'm at a bar ."),)),
]
INPUTS = b"".join(write_inputs(CASES))
PARA = b"".join(write_para(CASES))
INPUTS_JSONL = b"".join(write_inputs_jsonl(CASES))
M2 = "".join(
    f"S {line}\nA -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0\n\n"
    for line in INPUTS.decode().splitlines()
)


@pytest.fixture
def predict(spanlock):
    Path("para.txt").write_bytes(PARA)
    return lambda *args, **env: spanlock("predict", "para.txt", "--system", *args, **env)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "para.txt": PARA,
        "cases.jsonl": b"".join(write_jsonl(CASES)),
        "gold.m2": M2.encode(),
        "input.txt": INPUTS,
        "windows.txt": INPUTS.decode().replace("\n", "\r\n").encode("utf-16"),
        "input.jsonl.gz": gzip.compress(INPUTS_JSONL),
        "hidden.zip": b"".join(write_zip([("v1/input.jsonl", [INPUTS_JSONL])])),
        "authors.zip": b"".join(write_zip([("essays/para.txt", [PARA])])),
        "authors/essays/para.txt": PARA,
        "hidden/input.txt": INPUTS,
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_form_of_a_benchmark_gives_the_same_lines(spanlock, name, content):
    save(name, content)
    result = spanlock("predict", name.partition("/")[0], "--system", "identity")
    assert (result.exit_code, result.stdout_bytes) == (0, INPUTS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("input.txt", b"a\n\nb\n", "input.txt, line 2: The source is empty"),
        ("input.jsonl", b'{"source": "a"}\n{"text": "b"}\n', "line 2: The source is missing"),
        ("pairs.tsv", b"a\tb\n", "Which column contains the source"),
        ("paper.txt", b"%PDF-1.7", "PDF"),
        ("folder/notes.txt", b"a", "It contains no para.txt"),
    ],
)
def test_a_file_without_sources_is_refused(spanlock, name, content, message):
    save(name, content)
    result = spanlock("predict", name.partition("/")[0], "--system", "identity")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["gector"], "Give one of: identity, hf:NAME"),
        (["hf:"], "is not a system"),
        (["cmd:cat", "--prompt", "{sentence}"], "--prompt does not apply"),
        (["openai:tiny"], "Give the endpoint's address"),
        (["openai:tiny", "--extra-body", "[1]"], "JSON object"),
        (["openai:tiny", "--extra-body", '{"seed": NaN}'], "JSON object"),
        (["identity", "-o", "para.txt"], "overwrite an input"),
        (["identity", "-o", "nowhere/out.txt"], "no folder nowhere"),
        (["python:spanlock_no_such_module:System"], "Cannot import"),
        (["python:json:Missing"], "has no system Missing"),
    ],
)
def test_a_wrong_option_is_named(predict, args, message):
    result = predict(*args)
    assert result.exit_code != 0
    assert message in result.stderr


def test_a_missing_extra_says_what_to_install(predict, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "spanlock.systems.hf", raising=False)
    assert "pip install '.[hf]'" in predict("hf:.").stderr


def test_your_own_class_runs_and_what_it_prints_stays_out_of_the_predictions(predict, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("own_corrector.py").write_text(
        "class Corrector:\n"
        "    raw_text = True\n"
        "    def correct(self, sentences):\n"
        "        print('thinking')\n"
        "        return [sentence.replace('go', 'goes') for sentence in sentences]\n"
    )
    result = predict("python:own_corrector:Corrector")
    assert result.stdout == "He goes home.\nHe goes out.\nI'm a café.\nI'm a bar.\n"
    assert result.stderr == "thinking\n"


def test_the_same_command_finishes_a_run_that_failed(predict, serve, tmp_path):
    key = "sk-made-up-for-this-test"

    def answer(request):
        if len(server.requests) > 2 and not Path("paid").exists():
            return 402, {"error": {"message": f"{key} has no credit."}}
        return 200, {"choices": [{"message": request.json["messages"][0]}]}

    server = serve(answer)
    args = ["openai:tiny", "--prompt", "{sentence}", "--tokenized", "--concurrency", "1"]
    env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": key}
    failed = predict(*args, "-o", "out.txt", **env)
    assert failed.exit_code == 1
    assert "kept in out.txt.partial" in failed.stderr
    assert key not in failed.output + Path("out.txt.partial").read_text()
    assert not Path("out.txt").exists()
    assert (
        "other settings" in predict(*args, "--max-new-tokens", "5", "-o", "out.txt", **env).stderr
    )

    Path("paid").touch()
    assert "Resuming after 2 of 4" in predict(*args, "-o", "out.txt", **env).stderr
    assert Path("out.txt").read_bytes() == INPUTS
    assert {path.name for path in tmp_path.iterdir()} == {"para.txt", "paid", "out.txt"}


def refusing(*words):
    """An endpoint that echoes the sentence, unless it holds one of `words`."""

    def answer(request):
        sentence = request.json["messages"][0]["content"].splitlines()[-1]
        reason = "content_filter" if any(word in sentence for word in words) else "stop"
        return 200, {"choices": [{"message": {"content": sentence}, "finish_reason": reason}]}

    return answer


def test_the_command_names_the_option_for_the_length_limit(predict, serve):
    cut = {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
    failed = predict("openai:tiny", "--base-url", serve(lambda request: (200, cut)).url)
    assert failed.stderr.endswith("\nSet the length limit with --max-new-tokens.\n")


def test_a_run_with_many_refusals_fails_and_keeps_its_answers(predict, serve):
    replies = [refusing("go")]
    server = serve(lambda request: replies[-1](request))
    args = ["openai:tiny", "--base-url", server.url, "--tokenized", "-o", "out.txt"]
    failed = predict(*args)
    assert (failed.exit_code, Path("out.txt").exists()) == (1, False)
    assert "2 of 4 sentences (more than 2%) got no answer" in failed.stderr
    assert "another language" in predict(*args, "--language", "de").stderr
    replies.append(refusing())
    assert predict(*args, "--max-new-tokens", "500").exit_code == 0
    assert (Path("out.txt").read_bytes(), len(server.requests)) == (INPUTS, 6)


@pytest.mark.parametrize("ending", ["txt", "jsonl", "json", "csv", "tsv", "xlsx", "zip"])
@pytest.mark.parametrize(("script", "count"), [("1s/.*//", 1), ("1,3s/.*//", 3)])
def test_sentences_without_an_answer_are_counted_from_the_file(predict, ending, script, count):
    name, allowed = f"out.{ending}", ["--allow-unanswered"] * (count > 1)
    assert predict(f"cmd:sed '{script}'", "-o", name, *allowed).exit_code == 0
    found = read_predictions(InputFile.from_path(Path(name)), CASES)
    assert list(found.lines) == INPUTS.decode().splitlines()
    [warning] = found.warnings
    assert f": {count} prediction" in warning
    assert "without an answer" in warning


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_journal_of_version_0_2_goes_on_unless_its_language_is_in_doubt(predict, serve, language):
    server = serve(refusing())
    settings = json.dumps(["openai:tiny", None, None, server.url, None, None])
    run = sha256(json.dumps([settings, *INPUTS.decode().splitlines()]).encode()).hexdigest()
    Path("out.partial").write_text(f'{{"spanlock_run": "{run}"}}\n["Kept .", null, 0]\n')
    args = ["openai:tiny", "--base-url", server.url, "--tokenized", "--language", language]
    if language == "de":
        assert "in German too, add --force" in predict(*args, "-o", "out").stderr
        args.append("--force")
    assert "did not record the prompt's language" in predict(*args, "-o", "out").stderr
    assert (Path("out").read_text()[:7], len(server.requests)) == ("Kept .\n", 3)


def test_the_environments_key_does_not_leave_the_machine_unencrypted(predict, serve, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", None)  # No name may be looked up.
    proxy, local, key = serve(refusing()), serve(refusing()), "sk-made-up-for-this-test"
    env = {"OPENAI_API_KEY": key, "http_proxy": proxy.url}
    result = predict("openai:tiny", "--base-url", "http://model.invalid/v1", **env)
    assert "OPENAI_API_KEY is not sent" in result.stderr
    assert predict("openai:tiny", "--base-url", local.url, **env).exit_code == 0
    assert [it.headers.get("Authorization") for it in proxy.requests] == [None] * 4
    assert [it.headers["Authorization"] for it in local.requests] == [f"Bearer {key}"] * 4


def test_a_run_that_failed_before_any_answer_does_not_block_another(predict):
    assert predict("cmd:false", "-o", "out.txt").exit_code == 1
    assert not Path("out.txt.partial").exists()
    assert predict("cmd:cat", "-o", "out.txt").exit_code == 0


@pytest.mark.parametrize(
    "ending", ["txt", "jsonl", "json", "csv", "tsv", "xlsx", "zip", "txt.gz", "csv.gz"]
)
def test_the_output_is_what_its_name_says_and_can_be_scored(predict, ending):
    answers = ['" He goes home , " .', "She goes home .", "= I 'm at a café .", "I 'm at a bar ."]
    Path("answers").write_text("".join(f"{answer}\n" for answer in answers))
    name = f"out.{ending}"
    assert predict("cmd:cat answers", "-o", name).exit_code == 0
    file = InputFile.from_bytes(name, Path(name).read_bytes())
    assert list(read_predictions(file, CASES).lines) == answers


def test_a_benchmark_in_a_folder_is_not_overwritten(spanlock):
    save("authors/essays/para.txt", PARA)
    result = spanlock("predict", "authors", "--system", "identity", "-o", "authors/essays/para.txt")
    assert "overwrite an input" in result.stderr
    assert Path("authors/essays/para.txt").read_bytes() == PARA


def test_a_terminated_run_stops_its_program(predict):
    os.mkfifo("pipe")
    # More than a pipe holds, so that "started" comes only once the run is reading its program.
    # The line is whole, because Python may put a signal off while it reads an unfinished one.
    system = "cmd:printf '%300000s\\n' One; (echo started; sleep 20; echo alive) >pipe"
    command = [
        Path(sys.executable).with_name("spanlock"),
        "predict",
        "para.txt",
        "--system",
        system,
    ]
    with subprocess.Popen(command) as process, Path("pipe").open() as pipe:
        assert pipe.readline() == "started\n"
        process.terminate()
        assert pipe.read() == ""
    assert process.returncode == 128 + signal.SIGTERM
