"""The files, programs and models that the examples take for granted. All model-written."""

import json
import re
import shutil
from hashlib import sha256
from itertools import cycle

import spanlock
from spanlock.cli.main import main
from spanlock.formats import robustgec
from tests.manual.pages import ROOT

ENCODERS = ["FacebookAI/roberta-base"]
SEQ2SEQ = ["google/flan-t5-small"]
TAGGERS = ["released", "candidate"]

# A sentence with its error and correction in braces, and words that replace the last one.
ROWS = """\
My sister {go>goes} to work in the big city by train | bus ferry tram bicycle car
We saw {a>an} elephant last week near the wide river | lake road valley gate fence
They have {live>lived} in this small house since last spring | winter autumn summer June Easter
He is good {in>at} chess and often plays with his friend | uncle cousin teacher father coach
Two {child>children} were playing a new game in the garden | street yard attic snow kitchen
Yesterday he {buy>bought} a large bag of fresh bread | fruit fish cake corn rice
Please give my young brother some {advices>advice} about money | rent taxes travel school health
Nobody {know>knows} who painted this beautiful old wall | door boat barn chair ceiling
She is very {interesting>interested} in books about modern history | art music science law dance
Our teacher {have>has} a long list of questions about the film | play book trip poem plan
"""
UKRAINIAN = "Мій брат любить читати цікаві книжки ."
ERROR = re.compile(r"{(\w+)>(\w+)}")
FIXES = dict(re.findall(r"(\w+ {\w+)>(\w+)}", ROWS))
FIXES = {old.replace("{", ""): f"{old.split()[0]} {new}" for old, new in FIXES.items()}
OLD_FIXES = dict(list(FIXES.items())[1:])


def cases():
    for row in ROWS.splitlines():
        sentence, words = row.split(" | ")
        stem, last = sentence.rsplit(" ", 1)
        texts = [f"{stem} {word} ." for word in (last, *words.split())]
        yield [(ERROR.sub(r"\1", text), ERROR.sub(r"\2", text)) for text in texts]


CASES = list(cases())
ORIGINALS = [case[0] for case in CASES]
SENTENCES = [source for source, _ in ORIGINALS]
SAMPLES = [sample for case in CASES for sample in case]
ENDINGS = [[source.split()[-2] for source, _ in case] for case in CASES]
OTHER_WORDS = {first: cycle(others) for first, *others in ENDINGS}


def corrector(fixes):
    return lambda text: re.sub(rf"\b({'|'.join(fixes)})\b", lambda found: fixes[found[0]], text)


def chat(sentence, headers):
    """An endpoint's reply. It corrects a sentence, and as a writer changes a correct one's end."""
    text = corrector(FIXES)(sentence)
    if text == sentence:
        text = re.sub(r"\w+(?= ?\.$)", lambda last: next(OTHER_WORDS[last[0]]), text)
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}, {}


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def write_programs(folder):
    for name, fixes in {"my": FIXES, "new": FIXES, "old": OLD_FIXES}.items():
        script = ";".join(f"s/{old} /{new} /" for old, new in fixes.items())
        write_program(folder / f"{name}-corrector", f"#!/bin/sh\nexec sed '{script}'\n")


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def para(cases):
    labels = ["O", "A1", "A2", "A3", "A4", "A5"]
    return lines(
        "".join(f"{it}-S {s}\n{it}-T {t}\n" for it, (s, t) in zip(labels, case, strict=True))
        for case in cases
    )


def m2(pairs, annotators=(0, 1)):
    blocks = []
    for source, target in pairs:
        words = enumerate(zip(source.split(), target.split(), strict=True))
        at, word = next((at, new) for at, (old, new) in words if old != new)
        edit = f"A {at} {at + 1}|||R:OTHER|||{word}|||REQUIRED|||-NONE-|||"
        blocks.append(lines([f"S {source}", *(f"{edit}{number}" for number in annotators)]))
    return lines(blocks)


def batch_result(number, text):
    body = {"choices": [{"finish_reason": "stop", "message": {"content": text}}]}
    response = {"status_code": 200, "body": body}
    return json.dumps({"custom_id": f"request-{number}", "response": response, "error": None})


def texts():
    """The text files, by their names. Any file of predictions fits any file that is scored."""
    sources, targets = zip(*SAMPLES, strict=True)
    weaker = list(map(corrector(OLD_FIXES), sources))
    subsets = {"bea19": CASES[:4], "conll14": CASES[4:7], "tem8": CASES[7:]}
    return {
        "para.txt": para(CASES),
        "input.txt source.txt dev.src": lines(sources),
        "sentences.txt": lines(SENTENCES),
        "target.txt dev.ref0 dev.ref1 mine.txt run1.txt run2.txt": lines(targets),
        "predictions.txt baseline.txt gector.txt run3.txt": lines(weaker),
        "results.jsonl": lines(batch_result(*numbered) for numbered in enumerate(targets, 1)),
        "gold.m2": m2(SAMPLES),
        "corpus.m2 essays.m2": m2(ORIGINALS),
        "dev.m2": m2(case[1] for case in CASES[:3]),
        "valid.m2": m2([("Мій брат любить читати цікава книжки .", UKRAINIAN)]),
        "valid-predictions.txt": lines([UKRAINIAN]),
        **{
            f"robustgec/{name}/para.txt RobustGEC/benchmark/{name}/para.txt": para(cases)
            for name, cases in subsets.items()
        },
    }


def command(*arguments):
    main(list(map(str, arguments)), standalone_mode=False)


def write_files(folder):
    for names, text in texts().items():
        for name in names.split():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    command("convert", folder / "corpus.m2", folder / "essays.xlsx")
    command("convert", folder / "para.txt", folder / "release.zip", "--splits", "60/20/20")
    move_robustgec(folder / "robustgec")


def move_robustgec(folder):
    """Let this process download the three small subsets in `folder` as the released ones."""
    files = sorted(folder.glob("*/para.txt"))
    checksums = {file.parent.name: sha256(file.read_bytes()).hexdigest() for file in files}
    robustgec.RELEASED = robustgec.Source(folder.as_uri(), checksums)


def warm_up():
    """Load the dictionaries that most commands need."""
    spanlock.probe(SENTENCES, corrector(FIXES))
