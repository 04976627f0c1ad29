"""What the files of real corpora mean, with no options. All sentences are model-written."""

import csv
import json
import unicodedata
from io import StringIO

import pytest


def table(rows, header=("source", "target")):
    csv.writer(text := StringIO()).writerows([header, *rows])
    return text.getvalue()


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def block(source, *edits):
    """An edit is `span|||type|||correction` and its annotator, or a line as it stands."""
    rest = (
        it if isinstance(it, str) else "A {}|||REQUIRED|||-NONE-|||{}".format(*it) for it in edits
    )
    return lines([f"S {source}", *rest, ""])


def targets(sentences):
    return [sentence.targets for sentence in sentences]


def test_a_lone_empty_target_is_refused_with_its_lines(read):
    rows = [("We sing .", ""), ("He sing .", "He sings ."), ("I hum .", " ")]
    assert read.problems(table(rows)) == [("empty_target", 2)]
    assert "2 (lines 2, 4)" in str(read.refusal(table(rows)))
    assert read.pairs("O-S We sing .\nO-T\nA1-S You sing .\nA1-T\n") == [("We sing .", "")]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("On my point of view ", "I think "),
        ("According to me : ", "In my opinion , "),
        ("Well you know like ", ""),
        ("Dear teacher : ", "Dear teacher , "),
    ],
)
def test_a_learners_words_that_open_every_source_stay(read, pairs, wrong, right):
    rows = [(wrong + source, right + target) for source, target in pairs]
    assert read.pairs(table(rows)) == rows
    assert read.pairs(table((f"Fix the grammar: {s}", t) for s, t in rows)) == rows


def test_a_rare_wording_of_the_instruction_is_taken_off_too(read, pairs):
    rows = [(f"{'Fix it' if n % 10 else 'Mend this'}: {s}", t) for n, (s, t) in enumerate(pairs)]
    assert read.pairs(table(rows)) == pairs


@pytest.mark.parametrize("text", ["#HELP!", "#WHY?", "Use <b>bold</b> ."])
def test_text_that_looks_like_something_else_stays(read, text):
    assert read.pairs(table([(text, text)]), tokenized=True) == [(text, text)]


@pytest.mark.parametrize("id", ["doc7_{}.en ", "{}\t", "{}. ", "(s-{}) "])
@pytest.mark.parametrize("on_both", [False, True])
def test_an_id_before_each_sentence_is_taken_off(read, pairs, id, on_both):
    sources = lines(id.format(n) + source for n, (source, _) in enumerate(pairs))
    fixed = lines(id.format(n) * on_both + target for n, (_, target) in enumerate(pairs))
    assert read.pairs(sources, fixed) == pairs
    assert read.warned == [("id_prefix", 1)]


@pytest.mark.parametrize("right", ["{} cats sleep .", "Some cats sleep ."])
def test_a_number_that_opens_every_sentence_is_no_id(read, right):
    rows = [(f"{n} cat sleep .", right.format(n)) for n in range(1, 9)]
    assert read.pairs(table(rows)) == rows


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("<e1>{}</e1>", "{}"),
        ('<err type="SVA"> {} </err>', "<corr> {} </corr>"),
        ("<u>{}</u>", "{}"),
    ],
)
def test_tags_that_mark_the_error_are_taken_off(read, wrong, right):
    verbs = [("swim", "swims"), ("read", "reads"), ("cook", "cooks")]
    rows = [(f"Ida {wrong.format(a)} here .", f"Ida {right.format(b)} here .") for a, b in verbs]
    assert read.pairs(table(rows)) == [(f"Ida {a} here .", f"Ida {b} here .") for a, b in verbs]


def test_tags_that_hold_both_sides_are_refused(read):
    rows = [("Ida swim .", "Ida <del>swim</del><ins>swims</ins> .")]
    assert read.problems(table(rows)) == [("bad_cell", 2)]


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(
    "chat",
    [
        lambda source, target: {
            "messages": [
                {"role": "system", "content": "You proofread."},
                {"role": "user", "content": f"Correct this text:\n\n{source}"},
                {"role": "assistant", "content": [{"type": "text", "text": target}]},
            ]
        },
        lambda source, target: {
            "source": "school",
            "conversations": [{"from": "human", "value": source}, {"from": "gpt", "value": target}],
        },
    ],
)
def test_chats_read_as_clean(read, pairs, chat, count):
    assert read.pairs(lines(json.dumps(chat(*pair)) for pair in pairs[:count])) == pairs[:count]


def test_lang8_rows_have_as_many_references_as_they_count(read):
    rows = [
        "0\t5\thttp://example.org/5\t0\tIt snows .",
        "2\t5\thttp://example.org/5\t1\tI likes it .\tI like it .\tI love it .",
        "",
        "1\t6\thttp://example.org/6\t0\tShe sew .\tShe sews .",
    ]
    expected = [("It snows .",), ("I like it .", "I love it ."), ("She sews .",)]
    assert targets(read(lines(rows))) == expected
    assert read.problems(lines([*rows, "She knit ."])) == [("missing_source", 5)]


@pytest.mark.parametrize("instruction", ["", "Be careful. Keep the meaning. Essay: "])
def test_essays_in_cells_are_split(read, instruction):
    rows = [
        (
            "a",
            "My hobby\nI collects stamps. They is old.",
            "My hobby\nI collect stamps. They are old.",
        ),
        ("b", "It rain. We stay in. And we read.", "It rains. We stay in, and we read."),
        ("c", "Tom run. He fall. He cry.", "Tom runs. He falls. He cries."),
    ]
    found = read(table([(id, instruction + a, b) for id, a, b in rows], ("id", "text", "target")))
    assert [(it.id, it.line, it.source, it.target) for it in found[:5]] == [
        ("a-1", 2, "My hobby", "My hobby"),
        ("a-2", 2, "I collects stamps .", "I collect stamps ."),
        ("a-3", 2, "They is old .", "They are old ."),
        ("b-1", 5, "It rain .", "It rains ."),
        ("b-2", 5, "We stay in . And we read .", "We stay in , and we read ."),
    ]


def test_a_row_with_several_sentences_among_single_ones_stays_whole(read, pairs):
    rows = [*pairs, ("Oh . He run . Look .", "Oh . He runs . Look .")]
    assert read.pairs(table(rows)) == rows


@pytest.mark.parametrize("joint", ["#", " ||| ", " | ", "\n", "\t", " / ", "; "])
def test_corrections_joined_in_a_cell_are_several_references(read, joint):
    both = ("Lena has a owl .", ("Lena has an owl .", "Lena has one owl ."))
    whole = ("We won they lost", "We won ; they lost # 2 / 3")
    found = read(table([(both[0], joint.join(both[1])), whole]), tokenized=True)
    assert targets(found) == [both[1], (whole[1],)]


def test_accents_composed_in_two_ways_give_the_same_tokens(read):
    pair = ("Zoë like the purée-maker.", "Zoë likes the purée-maker.")
    first, second = read.pairs(table([pair, [unicodedata.normalize("NFD", it) for it in pair]]))
    assert first == second


def test_a_file_that_is_cut_in_its_last_sentence_is_refused(read, pairs):
    assert read.problems(table(pairs)[:-12]) == [("cut_short", 41)]


def test_unk_edits_that_carry_corrections_are_applied(read):
    carrying = block("He go to to school", ("1 2|||UNK|||goes", 0), ("2 3|||UNK|||", 0))
    untyped = carrying + block("I has one", ("1 2|||UNK|||have", 0))
    assert targets(read(untyped)) == [("He goes to school",), ("I have one",)]
    (typed, _) = read(carrying + block("I has one", ("1 2|||R:VERB|||have", 0)))
    assert (typed.target, len(typed.marks)) == ("He goes to to school", 1)


def test_cherrants_target_lines_are_passed_over(read):
    content = (
        block("猫 猫 跑", "T0-A0 猫 跑", ("0 1|||R|||-NONE-", 0), "T0-A1 猫 跑", ("1 2|||R|||", 0))
        + block("好", "T0 没有错误", ("-1 -1|||noop|||-NONE-", 0))
        + block("的 的", "T0 无法标注", ("-1 -1|||NA|||-NONE-", 0))
    )
    assert targets(read(content, language="zh")) == [("猫 跑",), ("好",)]


@pytest.mark.parametrize("inner", ["1 2|||R:VERB|||comes", "2 3|||U:ADV|||-NONE-"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_inside_a_reordering_that_holds_it_is_not_applied_twice(read, inner, order):
    edits = [(inner, 0), ("0 4|||R:WO|||he often comes", 0)][::order]
    assert targets(read(block("often come so he .", *edits))) == [("he often comes .",)]
    edits = [(inner, 0), ("0 4|||R:WO|||he so often come", 0)][::order]
    assert read.problems(block("often come so he .", *edits)) == [("overlapping_spans", 3)]


def test_no_reference_is_invented_for_an_annotator_of_a_few_sentences(read):
    first, second = ("0 1|||R|||x", 0), ("0 1|||R|||y", 1)
    few = block("a .", first, second) + block("b .", first) * 4 + block("c .")
    assert targets(read(few)) == [("x .", "y ."), *[("x .",)] * 4, ("c .",)]
    assert targets(read(few, annotator=1))[:2] == [("y .",), ("x .",)]
    most = block("a .", first, second) * 4 + block("b .", first) + block("c .")
    assert targets(read(most))[4:] == [("x .", "b ."), ("c .", "c .")]


@pytest.mark.parametrize("above", ["2 3|||R|||z", "-1 -1|||noop|||-NONE-"])
def test_edits_that_run_backwards_have_lost_their_sentence(read, above):
    content = block("a b c", (above, 0), ("0 1|||R|||x", 0))
    assert read.problems(content) == [("lost_sentence", 3)]


def test_a_file_that_never_sorts_its_edits_has_lost_nothing(read):
    content = block("a b c", ("2 3|||R|||z", 0), ("0 1|||R|||x", 0)) * 6
    assert targets(read(content)) == [("x b z",)] * 6


@pytest.mark.parametrize("correction", ["b", None])
def test_an_essay_with_25000_edits_is_read(read, correction):
    edits = [[4 * number, 4 * number + 1, correction] for number in range(25_000)]
    found = read(json.dumps({"text": "a . " * 25_000, "edits": [[0, edits]]}))
    assert [sentence.target for sentence in found] == [f"{correction or 'a'} ."] * 25_000
