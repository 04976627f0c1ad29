"""What scripts, models and annotators leave around sentences is taken off, or refused."""

import csv
import json
from io import StringIO

import pytest

from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats import reading
from spanlock.formats.reading import Need

MARKED = [
    ("The kettle <are> on the stove .", "is"),
    ("My neighbour <keep> three goats .", "keeps"),
    ("Yesterday we <swim> across a lake .", "swam"),
    ("Two <child> waited by the bakery .", "children"),
    ("Nobody <know> who rang the bell .", "knows"),
    ("Her violin <need> new strings .", "needs"),
    ("Owls <hunts> mice after dark .", "hunt"),
]
PAIRS = [
    (text.replace("<", "").replace(">", ""), text.split("<")[0] + word + text.split(">")[1])
    for text, word in MARKED
]


def table(rows):
    csv.writer(file := StringIO()).writerows([("source", "target"), *rows])
    return file.getvalue()


def sources(name, text):
    file = InputFile.from_bytes(name, text.encode())
    return [it.source for it in reading.read([file], need=Need.SOURCES)]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Fix grammar: {}", "Here is the corrected sentence: {}"),
        ("Could you correct this sentence? {}", "{}"),
        ("You teach English. Correct the text below.\n{}", "{}"),
        ("Rewrite in plain English - {}", "{}"),
        ("{}\n\n###\n\n", " {} END"),
        ("{} ->", "{}"),
        ("{}", '"{}"'),
        ("{}", "{}\n\nExplanation: a word had the wrong form."),
        ("{}", "<think>Look at the verb.</think>\n{}"),
    ],
)
def test_a_wrapper_on_every_row_is_taken_off(read, source, target):
    assert read.pairs(table((source.format(s), target.format(t)) for s, t in PAIRS)) == PAIRS
    assert {it.code for it in read.warnings} & {"instruction", "wrapper"}


def test_a_learner_may_open_with_the_word_correct(read):
    pairs = [(f"Correct me if I am wrong but {source}", target) for source, target in PAIRS]
    assert read.pairs(table(pairs)) == pairs


@pytest.mark.parametrize("marks", ["** **", "[ ]", "[[ ]]", "{ }", "[f-red] [/f-red]"])
def test_marks_around_errors_are_taken_off(read, marks):
    opening, closing = marks.split()
    marked = [text.replace("<", opening).replace(">", closing) for text, _ in MARKED]
    assert read.pairs(table(zip(marked, dict(PAIRS).values(), strict=True))) == PAIRS


def test_brackets_that_the_targets_keep_are_text(read):
    pairs = [(f"{source} See [ 4 ] .", f"{target} See [ 4 ] .") for source, target in PAIRS]
    assert read.pairs(table(pairs)) == pairs


def test_an_id_may_end_in_a_bar(read):
    found = read(table((f"{n}|{source}", target) for n, (source, target) in enumerate(PAIRS)))
    assert [(it.id, it.source) for it in found] == [(str(n), s) for n, (s, _) in enumerate(PAIRS)]


@pytest.mark.parametrize(
    "cell", ['{"corrected": "It is ."}', "It {are=>is:::error_type=Grammar} .", "```\nIt is .\n```"]
)
def test_a_cell_with_more_than_a_sentence_is_refused(read, cell):
    assert read.problems(table([*PAIRS, ("It are .", cell)])) == [("bad_cell", 9)]


@pytest.mark.parametrize("placeholder", ["-", "No change", "unchanged."])
def test_a_placeholder_is_an_empty_target(read, placeholder):
    content = table([("Snow fell all night .", placeholder), *PAIRS])
    assert read.problems(content) == [("empty_target", 2)]
    assert read.pairs(content, empty_target="no-change")[0] == ("Snow fell all night .",) * 2


def test_two_tables_may_be_joined_with_their_headers(read):
    assert read.pairs(table(PAIRS[:3]) + table(PAIRS[3:])) == PAIRS


def test_a_slip_of_two_lines_before_a_doubled_last_one_is_refused(read):
    targets = [target for _, target in [*PAIRS[:4], *PAIRS[5:], PAIRS[-1]]]
    assert read.problems(table(zip(dict(PAIRS), targets, strict=True))) == [("slipped_lines", 6)]


def test_a_chat_may_open_by_setting_the_task(read):
    def chat(*texts):
        turns = zip(("user", "model") * 2, texts, strict=True)
        return json.dumps({"contents": [{"role": r, "parts": [{"text": t}]} for r, t in turns]})

    chats = (chat("Please correct my sentences.", "Gladly, go ahead.", *pair) for pair in PAIRS)
    assert read.pairs("\n".join(chats)) == PAIRS


def test_sentences_alone_lose_an_instruction_and_keep_their_speech():
    records = (json.dumps({"src": f"Fix grammar: {source}"}) for source, _ in PAIRS)
    assert sources("a.jsonl", "\n".join(records)) == list(dict(PAIRS))
    speech = ['"Sit down," she say.', '"Not yet," he answer.']
    assert sources("a.txt", "\n".join(speech)) == speech


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("```text\nOwls hunts mice .\n```", "line 1: The line contains the Markdown code fence"),
        ("Owls hunts mice .\n```\n", "line 2: The line contains the Markdown code fence"),
        ("\n".join(map(" -> ".join, PAIRS)), "Put a tab between"),
    ],
)
def test_lines_that_are_no_sentences_are_refused(text, advice):
    with pytest.raises(InputError, match=advice):
        sources("a.txt", text)
