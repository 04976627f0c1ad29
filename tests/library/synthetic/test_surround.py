"""Neighbouring sentences, mixes of methods, and topping up. All sentences are model-written."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

import spanlock
from spanlock import checks
from spanlock.cases import Case, Origin, Pair, Variant
from spanlock.checks.audit import audit
from spanlock.cli.main import main
from spanlock.edits import Edit
from spanlock.errors import SpanlockError
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages.traits import Traits, describe
from spanlock.scoring import score
from spanlock.scoring.causes import cause_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.search import Search
from spanlock.synthetic.surround import targets_given_away
from spanlock.synthetic.writer import Writer

SOURCE, TARGET = "My aunt walk to the market .", "My aunt walks to the market ."
ALIKE = "My aunt has a garden with many old trees ."
CORRECT = [
    ALIKE,
    "The train was late again this morning .",
    "Nobody knows where the key is .",
    "We cooked rice and beans for dinner .",
]
CORPUS = [Sentence(SOURCE, TARGET), *(Sentence(it, it) for it in CORRECT)]
UKRAINIAN = [
    "Я знаю що він прийде завтра.",
    "Потяг знову запізнився на годину.",
    "Ми варили борщ на вечерю.",
    "Ніхто не бачив мого ключа.",
]


class Function:
    raw_text = False

    def __init__(self, function):
        self.correct = lambda sentences: map(function, sentences)


def neighbours(sentence):
    return [(edit.start, edit.text) for it in sentence.variants for edit in it.perturbation]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_neighbours_are_whole_sentences_without_an_error_and_are_spread_evenly():
    unfit = ["Chapter one of the story", "and then we left the house .", "It rained . We left ."]
    other = Sentence("She have two black cats .", "She has two black cats .")
    made = list(Recipe("surround", count=2).make([*CORPUS, other, *map(Sentence, unfit, unfit)]))
    uses = Counter(text for it in made for _, text in neighbours(it))
    assert (set(uses), targets_given_away(made)) == (set(CORRECT), 0)
    assert max(uses.values()) - min(uses.values()) <= 1
    assert all(it.source not in dict(neighbours(it)).values() for it in made)
    assert sorted(gap for gap, _ in neighbours(made[0])) == [0, 7]


def test_a_neighbour_is_of_the_same_split_and_no_near_copy():
    test = [Sentence(it, it) for it in (TARGET.replace("aunt", "son"), "It is cold today .")]
    corpus = [*(replace(it, split="test") for it in (CORPUS[0], *test)), *CORPUS[1:]]
    first = next(Recipe("surround").make(corpus))
    assert sorted(neighbours(first)) == [(0, "It is cold today ."), (7, "It is cold today .")]


@pytest.mark.parametrize(
    ("source", "target", "gaps"),
    [
        ("A walk to the market", "A walk to the market", {0}),
        ("She walks to the market", "She walks to the market .", {0}),
        ("Does she walk there .", "Does she walk there ?", {0}),
        ("Is cold in here .", "It is cold in here .", {0, 5}),
        ("Market is closed today .", "The Market is closed today .", {5}),
    ],
)
def test_no_neighbour_stands_at_a_missing_or_locked_stop_or_a_locked_gap(source, target, gaps):
    first = next(Recipe("surround", count=8).make([Sentence(source, target), *CORPUS[1:]]))
    assert {gap for gap, _ in neighbours(first)} == gaps


def test_corrected_targets_serve_where_no_sentence_is_free_of_errors():
    pairs = [
        ("他昨天去学校了了。", "他昨天去学校了。"),
        ("我们很高心见到你。", "我们很高兴见到你。"),
    ]
    corpus = [Sentence(*map(" ".join, pair), language="zh") for pair in pairs]
    made = list(Recipe(count=2).make(corpus))
    assert {it.source.replace(" ", "") for it in made[0].variants} == {
        pairs[0][0] + pairs[1][1],
        pairs[1][1] + pairs[0][0],
    }
    assert targets_given_away(made) == 2


def test_a_neighbour_that_begins_like_the_original_is_known_from_the_text_alone():
    variants = [
        Variant(form.format(SOURCE), form.format(TARGET))
        for form in (f"{ALIKE} {{}}", f"{{}} {ALIKE}")
    ]
    variants.append(
        Variant(*(f"{ALIKE} {it}".replace("market", "shop") for it in (SOURCE, TARGET)))
    )
    case = Case(Pair(SOURCE, TARGET), tuple(variants))
    (audited,) = audit([case], checks.Limits(max_tokens=1))
    before, after = Edit(0, 0, ALIKE), Edit(7, 7, ALIKE)
    expected = [(before,), (after,), (before, Edit(5, 6, "shop"))]
    assert [(it.perturbation, it.findings) for it in audited.variants] == [
        (it, ()) for it in expected
    ]

    report = score([case], [it.target for it in case.samples], explain=True, resamples=0)
    assert [it.perturbation for it in report.results[0].variants] == expected
    buckets = {
        name: {it.label: it.variants for it in its} for name, its in report.breakdowns.items()
    }
    assert buckets["action"] == {"surround": 2, "mixed": 1}
    assert (buckets["distance"], buckets["part_of_speech"]) == ({"2": 1}, {"NOUN": 1})
    assert describe(SOURCE.split(), (), [[after]]) == [[Traits("surround", "", "", "")]]


def test_only_a_whole_sentence_at_an_end_is_free_of_the_limit_and_it_is_checked_too():
    tokens, limits = TARGET.split(), checks.Limits(max_tokens=3)
    edits = [Edit(0, 0, ALIKE), Edit(6, 6, ALIKE), Edit(0, 0, "When she has the time ,")]
    found = checks.refusals(tokens, (), [[it] for it in edits], limits)
    assert [(it.variant, it.code) for it in found] == [
        (1, "too_much_change"),
        (2, "too_much_change"),
    ]
    faulty = [[Edit(7, 7, "She ate a apple there .")], [Edit(0, 0, "The traain was late .")]]
    assert [it.code for it in checks.warnings(tokens, (), faulty)] == ["a_an", "misspelling"]


BEFORE, AFTER = f"It was sunny . {SOURCE}", f"{SOURCE} It was sunny ."


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        (BEFORE, f"It was sunny . {TARGET}", None),
        (BEFORE, BEFORE, "flip"),
        (BEFORE, "It was sunny . Her aunt walks to the market .", "flip"),
        (AFTER, "My aunt walks to the market ! It was sunny .", "flip"),
        (BEFORE, f"It is sunny . {TARGET}", "new_word"),
        (BEFORE, f"Well : It was sunny . {TARGET}", "new_word"),
        (AFTER, f"{TARGET} It was sunny . Yes", "new_word"),
        (BEFORE, "It was sunny , so my aunt walks to the market .", "new_word"),
        (BEFORE, "It was sunny . So my aunt walks to the market .", "new_word"),
        (AFTER, "My aunt walks to the market ; It was sunny .", "new_word"),
        (AFTER, "My aunt walks to the market because it was sunny .", "new_word"),
        (AFTER, TARGET, "new_word"),
    ],
)
def test_an_edit_in_a_neighbour_or_one_that_joins_it_is_no_flip(source, output, cause):
    case = Case(Pair(SOURCE, TARGET), (Variant(source, source.replace("walk", "walks")),))
    (result,) = score([case], [TARGET, output], resamples=0).results
    assert cause_of(result.variants[0]) == cause


@pytest.mark.parametrize("searches", [False, True])
@pytest.mark.parametrize(
    ("words", "written"), [(["shop", "park", "lake", "bank"], 2), (["shop"], 1)]
)
def test_methods_share_a_case_and_fill_up_for_one_that_runs_short(searches, words, written):
    lines = "\n".join(TARGET.replace("market", word) for word in words)
    writer = Writer(Function(lambda question: lines), "scribe")
    target = Corrector(
        Function(lambda it: it if "train" in it else it.replace("walk ", "walks ")), "toy"
    )
    search = Search([target], budget=9) if searches else None
    recipe = Recipe(["llm", "surround"], search, count=4, writer=writer)
    variants = next(recipe.make(CORPUS)).variants
    made = Counter(
        (it.provenance.origin, it.provenance.author, SOURCE in it.source) for it in variants
    )
    assert made == {
        (Origin.MODEL, "scribe", False): written,
        (Origin.SYNTHETIC, "", True): 4 - written,
    }
    assert {it.provenance.against for it in variants} == {("toy",) * searches}
    assert target.calls <= 9 * len(CORPUS)


def test_a_search_finds_the_neighbours_that_flip_and_not_those_that_are_edited():
    def correct(text):
        return text if "train" in text else text.replace("walk ", "walks ").replace("rice", "Rice")

    search = Search([Corrector(Function(correct), "toy")])
    wrong = Sentence("The train are late today .", "The train is late today .")
    made = list(Recipe("surround", search, count=2).make([*CORPUS, wrong]))
    assert sorted(neighbours(made[0])) == [(0, CORRECT[1]), (7, CORRECT[1])]
    assert targets_given_away(made) == 0


def test_keep_tops_up_a_case_and_leaves_its_own_variants_as_they_are(tmp_path):
    own = {
        (SOURCE, TARGET): [f"{ALIKE} {{}}", f"{{}} {ALIKE}"],
        (ALIKE, ALIKE): [f"{{}} I saw {n} birds ." for n in range(4)],
        (CORRECT[1], CORRECT[1]): [f"{ALIKE} {{}}"],
    }
    blocks = (
        "".join(
            f"{label}-S {form.format(source)}\n{label}-T {form.format(target)}\n"
            for label, form in zip(["O", "A1", "A2", "A3", "A4"], ["{}", *forms], strict=False)
        )
        for (source, target), forms in own.items()
    )
    para, output = tmp_path / "para.txt", tmp_path / "more.jsonl"
    para.write_text("\n".join(blocks))
    done = run("perturb", para, "-o", output, "--keep", "--method", "surround", "--variants", 3)
    assert "Wrote 3 cases with 3 synthetic and 7 kept variants." in done.stderr
    for old, new in zip(read_benchmark_path(para), read_benchmark_path(output), strict=True):
        assert new.variants[: len(old.variants)] == old.variants
        assert len({it.source for it in new.variants}) == max(len(old.variants), 3)

    done = run("perturb", para, "-o", "-", "--keep", "--method", "surround", "--variants", 9)
    assert "Kept 3 cases that still have fewer than 9" in done.stderr


def test_outside_english_the_default_is_surround(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(UKRAINIAN), "utf-8")
    (tmp_path / "b.txt").write_text("\n".join(UKRAINIAN).replace(" що", ", що"), "utf-8")
    files = [tmp_path / "a.txt", tmp_path / "b.txt", "-o", tmp_path / "out.jsonl"]
    assert "the method is surround" in run("perturb", *files, "--language", "uk").stderr
    found = json.loads(run("stats", tmp_path / "out.jsonl", "--json").stdout)
    assert (found["action"], found["distance"]) == ({"surround": 20}, {})


def test_a_probe_in_another_language_takes_neighbours_that_the_system_leaves_alone():
    def first_sentence_only(text):
        return text.replace(" що", ", що") if text.startswith("Я знаю що") else text

    result = spanlock.probe(UKRAINIAN, first_sentence_only, language="uk", variants=4)
    assert result.causes == {"flip": 2, "new_word": 0, "replaced_word": 0}
    assert not any("знаю" in text for it in result.sentences for _, text in neighbours(it))


def test_a_system_that_edits_every_sentence_gets_its_own_corrections_as_neighbours():
    result = spanlock.probe(UKRAINIAN, lambda it: it.replace("в", "ф"), language="uk")
    assert (result.cases, result.strict_crs) == (4, 100)
    assert not any("в" in text for it in result.sentences for _, text in neighbours(it))


def test_a_better_system_may_correct_the_neighbours_of_a_saved_probe(tmp_path):
    spanlock.probe(UKRAINIAN, lambda it: it, language="uk", save=(path := tmp_path / "a.jsonl"))
    better = spanlock.probe(path, lambda it: it.replace("знаю що", "знаю, що"))
    assert any("знаю що" in text for it in better.sentences for _, text in neighbours(it))
    assert better.strict_crs == 100

    def by_context(text):
        return text.replace("борщ", "суп") if text.count(".") > 1 else text

    assert spanlock.probe(path, by_context).causes["new_word"]


def test_an_english_probe_mixes_neighbours_in_and_one_sentence_needs_the_rules():
    def kinds(sentences):
        result = spanlock.probe(sentences, lambda it: it.replace("walk ", "walks "))
        return [it.traits["action"] for it in result.system.results[0].variants]

    assert kinds([SOURCE, *CORRECT]).count(("surround",)) >= 2
    assert ("surround",) not in kinds([SOURCE])
    with pytest.raises(SpanlockError, match="another sentence of the text"):
        spanlock.probe(UKRAINIAN[:1], str, language="uk")


@pytest.mark.parametrize(
    ("method", "reason"),
    [("rule", "no method 'rule'"), ("rules", "English words"), (["llm"], "needs a writer model")],
)
def test_the_library_refuses_a_method_that_cannot_run(method, reason):
    with pytest.raises(SpanlockError, match=reason):
        spanlock.probe(UKRAINIAN, str, language="uk", method=method)
