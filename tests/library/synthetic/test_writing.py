"""Variants from a writer, from a search, and from files of plain sentences. All model-written."""

import json
import sys
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock.cases import Origin, Pair
from spanlock.edits import Action, Edit, apply
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sampling import Selection, select, with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import ENGLISH
from spanlock.locks import Lock, categories, touched
from spanlock.rewrites import edits_to, with_errors
from spanlock.sampling_error import Estimate
from spanlock.specs import name_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.reviewer import Reviewer, read_judgement
from spanlock.synthetic.rules import by_rules
from spanlock.synthetic.search import Search
from spanlock.synthetic.tasks import Balance
from spanlock.synthetic.vetting import Proposal
from spanlock.synthetic.writer import Writer
from spanlock.systems import Answer, Flaw
from spanlock.systems.journal import AnswerFile
from spanlock.systems.protocol import UnsoundAnswersError

SOURCE, TARGET = (
    "My friend buy cheap book in the city .",
    "My friend buys a cheap book in the city .",
)
TOKENS = SOURCE.split()
LOCKS = (Lock(2, 3, "buys", "R:VERB:SVA"), Lock(3, 3, "a", "M:DET"))
PLACES = ["town", "village", "market", "station", "harbour", "suburbs"]


class Scripted:
    def __init__(self, answer):
        self.answer, self.questions = answer, []

    def correct(self, sentences):
        self.questions += sentences
        return list(map(self.answer, sentences))


@given(st.lists(st.sampled_from([*TOKENS, "old", "buy"]), max_size=14))
def test_derived_edits_give_the_rewrite_and_spare_a_lock_that_it_keeps(words):
    edits = edits_to(TOKENS, LOCKS[:1], words)
    assert list(apply(TOKENS, edits)) == words
    assert any(touched(edit, LOCKS[:1]) for edit in edits) == ("buy" not in words)
    assert list(apply(TOKENS, edits_to(TOKENS, LOCKS, words))) == words


def test_the_errors_go_back_into_a_rewritten_target_unless_it_changed_a_correction():
    rewritten = "My cousin buys a very cheap book ."
    assert (
        " ".join(with_errors(TOKENS, LOCKS, rewritten.split())) == "My cousin buy very cheap book ."
    )
    assert with_errors(TOKENS, LOCKS, TARGET.replace("buys", "bought").split()) is None


PLAIN = ["My friend buy very cheap book in the city.", "My cousin buy cheap book in the city."]
RAW = {"source": SOURCE.replace(" .", "."), "target": TARGET.replace(" .", ".")}
PAIR = f"{RAW['source']},{RAW['target']}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({**RAW, "variants": PLAIN})),
        ("a.jsonl", json.dumps({"source": SOURCE, "target": TARGET, "variants": PLAIN})),
        ("a.json", json.dumps([{**RAW, "variants": [{"source": text} for text in PLAIN]}])),
        ("a.csv", f"source,target,Variant 1,Variant 2,Variant 3\n{PAIR},{','.join(PLAIN)},\n"),
        ("a.csv", f"source,target,rewrite\n{PAIR},{PLAIN[0]}\n{PAIR},{PLAIN[1]}\n"),
        ("a.csv", f'source,target,variants\n{PAIR},"{PLAIN}"\n'),
    ],
)
def test_variants_as_plain_sentences_get_their_edits_and_targets(read, name, content):
    (sentence,) = read(content, name=name)
    assert [(it.perturbation, it.target) for it in sentence.variants] == [
        ((Edit(3, 4, "very cheap"),), "My friend buys a very cheap book in the city ."),
        ((Edit(1, 2, "cousin"),), "My cousin buys a cheap book in the city ."),
    ]


def test_predict_takes_a_table_of_plain_variants(spanlock, tmp_path):
    (tmp_path / "a.csv").write_text(f"source,target,rewrite\n{PAIR},{PLAIN[1]}\n")
    answers = spanlock("predict", "a.csv", "--system", "identity").stdout.splitlines()
    assert answers == [SOURCE, SOURCE.replace("friend", "cousin")]


@pytest.mark.parametrize("quoted", ['"{}"', "„{}“", "«{}»", "« {} »", "»{}«"])
def test_a_writer_s_quotation_marks_are_no_part_of_its_rewrite(quoted):
    writer = Writer(Scripted(lambda _: quoted.format(PLAIN[1])), "quoting")
    (made,) = writer.write([Sentence(SOURCE, TARGET)], count=1)
    assert made.variants[0].perturbation == (Edit(1, 2, "cousin"),)


def test_a_column_of_labels_named_variant_is_no_variant(read):
    (sentence,) = read(f"source,target,variant\n{PAIR},en-GB\n", name="a.csv")
    assert (sentence.variants, sentence.extra) == ((), {"variant": "en-GB"})


def test_a_plain_variant_that_corrects_the_error_is_named_by_the_audit(spanlock, tmp_path):
    record = {"source": SOURCE, "target": TARGET, "variants": [SOURCE.replace("buy", "buys")]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    found = json.loads(spanlock("audit", "a.jsonl", "--json").stdout)
    assert found["clean"] == 0
    assert "touches_lock" in str(found["findings"])


def test_a_writer_s_rewrites_are_checked_and_counted_by_cause():
    answers = iter(
        [
            'Here you are:\n1. "My friend buys a cheap book in the town."',
            "My friend buy cheap book in the village.",
            "My friend bought a cheap book in the city.",
            "My friend buys a cheap book in the city.",
            "My friend buys a cheap book in the town.",
            "My friend buys a cheap book in the citty.",
            "",
            "My friend buys a cheap book in the market.",
        ]
    )
    writer = Writer(Scripted(lambda question: next(answers)), "scribe")
    (made,) = writer.write([Sentence(SOURCE, TARGET)], count=3)

    assert [it.source for it in made.variants] == [SOURCE.replace("city", it) for it in PLACES[:3]]
    assert {(it.provenance.origin, it.provenance.author) for it in made.variants} == {
        (Origin.MODEL, "scribe")
    }
    causes = ["not_a_rewrite", "touches_lock", "unchanged", "duplicate", "misspelling", "empty"]
    assert writer.outcomes == {"kept": 3, **dict.fromkeys(causes, 1)}


def test_a_writer_works_in_another_language():
    source = "Der Hund schlafen im Garten ."
    sentence = Sentence(source, source.replace("schlafen", "schläft"), language="de")
    system = Scripted(lambda question: "Der Hund schläft im Haus.")
    (made,) = Writer(system, "scribe").write([sentence], count=1)
    assert [it.source for it in made.variants] == ["Der Hund schlafen im Haus ."]
    assert "German" in system.questions[0]


def test_tasks_make_up_for_the_actions_that_a_benchmark_lacks():
    (sentence,) = with_locks([Sentence(SOURCE, TARGET)])
    balance = Balance(set(Action))
    balance.add(sentence, [Edit(7, 8, "town")] * 50)
    firsts = Counter(next(balance.tasks(sentence, Random(seed))).action for seed in range(60))
    assert firsts[Action.REPLACE] < 6 < min(firsts[Action.INSERT], firsts[Action.DELETE])


def test_a_run_with_a_writer_resumes_without_asking_again(spanlock, serve, tmp_path):
    places = iter(PLACES)

    def answer(request):
        if len(server.requests) == 3:
            return 401, {"error": {"message": "No credit."}}
        content = TARGET.replace("city", next(places))
        return 200, {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}

    server = serve(answer)
    (tmp_path / "a.csv").write_text(f"source,target\n{SOURCE},{TARGET}\n")
    command = ["perturb", "a.csv", "-o", "out.jsonl", "--method", "llm", "--writer", "openai:m"]
    command += ["--base-url", server.url, "--concurrency", "1"]
    assert "are kept in out.jsonl.partial" in spanlock(*command).stderr
    done = spanlock(*command)

    assert "Passed every check: 5 (100%)" in done.stderr
    assert len(server.requests) == 6
    assert len(read_benchmark_path(tmp_path / "out.jsonl")[0].variants) == 5
    assert not (tmp_path / "out.jsonl.partial").exists()


def test_a_program_as_writer_gets_the_sentence_alone(spanlock, tmp_path):
    (tmp_path / "a.csv").write_text(f"source,target\n{SOURCE},{TARGET}\n")
    (tmp_path / "w.py").write_text("print(input().replace('city', 'town'))")
    writer = f"cmd:{sys.executable} w.py"
    spanlock("perturb", "a.csv", "-o", "out.jsonl", "--writer", writer, "--variants", "1")
    (variant,) = read_benchmark_path(tmp_path / "out.jsonl")[0].variants
    assert variant.source == SOURCE.replace("city", "town")
    assert "/" not in variant.provenance.author


def test_a_system_s_name_holds_no_path_or_key():
    assert name_of("cmd:KEY=secret /opt/me/bin/fix --token secret") == "cmd:fix"
    assert name_of("tagger:/opt/me/runs/cpr/") == "tagger:cpr"


def test_the_search_learns_which_words_break_a_system_and_keeps_to_its_budget():
    def correct(sentence):
        return sentence if "according" in sentence.lower() else sentence.replace(" buy ", " buys ")

    sentences = [
        Sentence(*(f"The {who} {verb} a good book in the {where} ." for verb in ("buy", "buys")))
        for who in ("teacher", "doctor", "friend", "mother")
        for where in ("city", "park", "hotel")
    ]

    def breaking(made):
        proposals = [Proposal(it, v.perturbation) for it in made for v in it.variants]
        return sum(map(bool, Corrector(Scripted(correct), "").changes(proposals)))

    system = Scripted(correct)
    search = Search([Corrector(system, "toy")], budget=25)
    found = list(Recipe(search=search).make(sentences))
    assert breaking(found) >= max(3 * breaking(Recipe(by_rules).make(sentences)), 12)
    assert len(system.questions) <= 25 * len(sentences)
    assert {v.provenance.against for it in found for v in it.variants} == {("toy",)}


def test_the_search_pairs_edits_that_break_nothing_alone():
    def correct(sentence):
        is_far = "teacher" not in sentence and "city" not in sentence
        return sentence if is_far else sentence.replace(" buy ", " buys ")

    pair = (f"The teacher {verb} a book in the city ." for verb in ("buy", "buys"))
    search = Search([Corrector(Scripted(correct), "toy")], budget=200)
    (found,) = Recipe(search=search).make([Sentence(*pair)])
    assert search.kept_finds == 5
    assert [[edit.start for edit in it.perturbation] for it in found.variants] == [[1, 7]] * 5


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("I kept the letters we sent each other .", "given"),
        ("Everybody needs a job .", "wishes"),
        ("I was ten years old then .", "modern"),
        ("They sold a lot of things .", "new lot"),
        ("You must believe in yourself .", "think in"),
    ],
)
def test_the_rules_keep_a_word_s_form_and_its_complements(text, unwanted):
    (made,) = Recipe(by_rules, count=60).make([Sentence(text, text)])
    assert made.variants
    assert [it.source for it in made.variants if unwanted in it.source] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Correct: yes\nFaithful: No\nReason: The verb fits now.",
            (True, False, "The verb fits now."),
        ),
        ("**Correct:** no\n**Faithful:** yes", (False, True, "It gave no reason.")),
        ('{"correct": true, "faithful": true, "reason": "Fine."}', (True, True, "Fine.")),
        ("Correct: yes or no\nFaithful: yes or no", None),
        ("Incorrect: yes\nFaithful: yes", None),
        ("Correct: yes\nFaithful: yes\nCorrect: no", None),
    ],
)
def test_a_model_s_answer_is_a_verdict_only_if_it_is_plain(text, expected):
    found = read_judgement(Answer(text))
    assert (found and (found.verdict.correct, found.verdict.faithful, found.reason)) == expected


def test_a_reviewer_that_takes_no_prompt_gets_one_line_of_json():
    system = Scripted(lambda question: "")
    Reviewer(system, ENGLISH, None).judge([(Pair("a", "b"), Pair("c", "d"))])
    assert json.loads(system.questions[0])["variant_target"] == "d"


@pytest.mark.parametrize(
    ("second", "passes"),
    [("Correct: yes\nFaithful: yes", True), ("Correct: no\nFaithful: yes", False), ("Hm.", None)],
)
def test_a_model_passes_a_variant_only_under_every_reference(second, passes):
    original = Pair("I go", "I went", other_targets=("I will go", "I went"))
    variant = Pair("I may go", "I may went", other_targets=("I may will go", "I may went"))
    system = Scripted(lambda it: second if "may will" in it else "Correct: yes\nFaithful: yes")
    plain = (Pair("a", "b"), Pair("c", "d"))
    found, other = Reviewer(system, ENGLISH).judge([(original, variant), plain])
    assert (found and found.verdict.passes, other.verdict.passes) == (passes, True)
    assert len(system.questions) == 3


@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_the_audit_s_interval_covers_the_true_share(share):
    rng = Random(0)
    samples = (Estimate(sum(rng.random() < share for _ in range(150)), 150) for _ in range(2000))
    assert 0.92 < sum(it.interval[0] <= share <= it.interval[1] for it in samples) / 2000 < 0.99


def test_the_reviews_said_to_be_needed_give_the_precision():
    more = Estimate(10, 100).more_needed(0.03)
    low, high = Estimate(round(0.11 * (100 + more)), 100 + more).interval
    assert high - low == pytest.approx(0.06, abs=0.002)
    assert Estimate(100, 1000).more_needed(0.03) == 0


def test_a_balanced_sample_takes_rare_error_types_as_often_as_common_ones():
    kinds = ["DET"] * 40 + ["PREP"] * 4 + ["VERB"] * 4
    sentences = [
        Sentence(f"a {n}", f"b {n}", locks=(Lock(0, 1, "b", f"R:{it}"),))
        for n, it in enumerate(kinds)
    ]
    chosen = select(sentences, Selection(size=9, balance=True))
    assert Counter(kind for it in chosen for kind in categories(it.locks)) == dict.fromkeys(
        kinds, 3
    )


@pytest.mark.parametrize(
    "reply", ["What a lovely exercise this is for anyone who learns!", "", Answer("", Flaw.REFUSED)]
)
def test_a_writer_that_never_rewrites_is_stopped_early_and_nothing_is_kept(tmp_path, reply):
    system, path = Scripted(lambda _: reply), tmp_path / "answers"
    sentences = [Sentence(SOURCE.replace("city", it), TARGET.replace("city", it)) for it in PLACES]
    with pytest.raises(UnsoundAnswersError, match="none of its first 20 replies was a rewrite"):
        list(Writer(system, "talker", store=AnswerFile(path, "")).write(sentences, count=8))
    assert (len(system.questions), path.exists()) == (20, False)


@pytest.mark.parametrize("silent_on", ["cousin", "friend"])
@pytest.mark.parametrize(
    "reply", ["", Answer("My", Flaw.TRUNCATED), "Bananas grow quickly, folks!"]
)
def test_a_missing_answer_breaks_nothing(silent_on, reply):
    proposal = Proposal(Sentence(SOURCE, TARGET, locks=LOCKS), (Edit(1, 2, "cousin"),))
    system = Scripted(lambda it: reply if silent_on in it else it.replace("buy", "buys"))
    assert Corrector(system, "shy").changes([proposal]) == [None]
