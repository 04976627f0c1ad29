"""The English rules, on model-written sentences."""

from collections import Counter
from random import Random

import pytest

from spanlock.checks import lexicon
from spanlock.edits import Action, apply
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.probing import controls
from spanlock.synthetic.original import Original
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.rules import RULES, deleting, inserting, replacing
from spanlock.synthetic.rules.places import Places
from spanlock.synthetic.rules.thesaurus import group


def proposed(rule, source, target=None):
    """Every sentence that the rule offers, before any check."""
    [sentence] = with_locks([Sentence(source, target or source)])
    options = rule(Places(Original.parsed(sentence)), Random(0))
    return {" ".join(apply(source.split(), [edit])) for place in options for edit in place}


@pytest.mark.parametrize(
    ("rule", "source", "expected"),
    [
        (replacing.nouns, "We sold our cars .", "We sold our trucks ."),
        (replacing.nouns, "We sold a car .", "We sold an automobile ."),
        (replacing.nouns, "Movies can be long .", "Films can be long ."),
        (replacing.verbs, "The accident happened early .", "The accident occurred early ."),
        (replacing.grammar_words, "However , we left .", "Even so , we left ."),
        (replacing.grammar_words, "We left . Everyone knew .", "We left . Everybody knew ."),
        (deleting.words, "She bought an expensive coat .", "She bought a coat ."),
        (
            deleting.phrases,
            "After lunch , we cleaned all the rooms .",
            "We cleaned all the rooms .",
        ),
        (
            deleting.phrases,
            "We cleaned all the rooms of the house because it rained .",
            "We cleaned all the rooms of the house .",
        ),
    ],
)
def test_a_rule_keeps_forms_articles_and_capitals_right(rule, source, expected):
    assert expected in proposed(rule, source)


@pytest.mark.parametrize(
    ("rule", "source", "target"),
    [
        (replacing.nouns, "As a result , we left .", None),
        (replacing.nouns, "My mother lost her way .", None),
        (replacing.nouns, "We paid the servants .", None),
        (replacing.adjectives, "They help disabled people .", None),
        (replacing.numbers, "It rose from 20 to 30 .", None),
        (replacing.grammar_words, "How many came ?", None),
        (replacing.pronouns, "Ask Tom if he knows .", None),
        (deleting.phrases, "Both the old cats and dogs were asleep by then .", None),
        (deleting.phrases, "When I was young , I play the piano every day for hours .",
         "When I was young , I played the piano every day for hours ."),
        (inserting.settings, "The guest leaves early .", "The guest left early ."),
    ],
)  # fmt: skip
def test_a_rule_leaves_alone_what_the_sentence_depends_on(rule, source, target):
    assert not proposed(rule, source, target)


def test_new_words_are_in_capitals_if_the_whole_sentence_is():
    found = proposed(inserting.clauses, "MY SISTER GOES TO A BIG SCHOOL .")
    assert {sentence.isupper() for sentence in found} == {True}


def test_an_article_that_is_locked_is_never_mended():
    offered = proposed(replacing.nouns, "We sold the car .", "We sold a car .")
    assert "We sold the truck ." in offered
    assert not any("automobile" in it for it in offered)


def test_a_name_or_a_number_gives_way_to_one_of_its_kind():
    cities = proposed(replacing.names, "We flew to Paris .")
    assert cities
    assert {it.split()[3] for it in cities} <= set(group("city"))
    years = [int(it.split()[3]) for it in proposed(replacing.numbers, "We met in 1999 .")]
    assert years
    assert all(1969 <= year < 1999 for year in years)


@pytest.mark.parametrize("text", ["Oh", ".", "a", "An", '"', "The end -", "2 2", "He ?", "I ."])
def test_no_rule_stumbles_on_a_scrap_of_text(text):
    for rule in RULES:
        assert all(it != "" for it in proposed(rule, text))


def test_the_drafts_of_a_corpus_are_varied():
    made = list(Recipe().make(Sentence(it, it) for it in controls.sentences()))
    edits = [variant.perturbation[0] for it in made for variant in it.variants]
    new = Counter(edit.text.lower() for edit in edits if edit.text)
    replaced = [edit.tokens[-1] for edit in edits if edit.action is Action.REPLACE]
    assert sum(len(it.variants) == 5 for it in made) >= 0.95 * len(made)
    assert {edit.action for edit in edits} == set(Action)
    assert len(new) >= 0.7 * new.total()
    assert max(new.values()) <= 0.02 * new.total()
    assert sum(lexicon.frequency(it) < lexicon.COMMON for it in replaced) >= 0.02 * len(replaced)
