"""Spanlock's edits against stock ERRANT's. Made-up tags reach corners that a tagger seldom does."""

import random
from dataclasses import replace
from unittest.mock import patch

import pytest
from errant.alignment import Alignment
from errant.en.classifier import classify
from errant.en.merger import get_rule_edits
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.lang.en import English
from spacy.tokens import Doc

from benchmarks.stock import real_pairs, stock_annotator
from spanlock.cases import Pair
from spanlock.extraction import extract, parse
from spanlock.extraction.merging import LONG_RUN
from spanlock.extraction.pipeline import shared_parser
from spanlock.extraction.tagged import edits_with_tags
from spanlock.extraction.tagless import edits_without_tags
from spanlock.extraction.words import tags_of, words_of
from spanlock.locks import Lock

VOCAB = English().vocab
WORDS = ["a", "A", "the", "The", "cat", "cats", "Cat", "acat", "sat", "to", ",", ".", "'s", "-"]
TAGS = [("NN", "NOUN"), ("VB", "VERB"), ("MD", "AUX"), ("DT", "DET"), (",", "PUNCT"), ("IN", "ADP")]
randoms = st.integers(0, 2**32).map(random.Random)


@pytest.fixture(scope="module")
def stock():
    return stock_annotator()


def mutated(words, rng):
    """Repeats, transpositions, changes of case, and plain edits."""
    words = list(words)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(words) + 1)
        part = words[at : at + rng.choice([0, 1, 1, 1, 2, 2, 3])]
        words[at : at + len(part)] = rng.choice(
            [
                part * 2,
                part[::-1],
                rng.sample(part, len(part)),
                [w.swapcase() for w in part],
                [],
                [rng.choice(WORDS)],
            ]
        )
    return words


def tagged(words, rng, tags=(*TAGS, ("POS", "PART"))):
    chosen = rng.choices(tags, k=len(words))
    lemmas = rng.choices("xyz", k=len(words))
    fine, coarse = [tag for tag, _ in chosen], [pos for _, pos in chosen]
    return Doc(VOCAB, words, tags=fine, pos=coarse, lemmas=lemmas)


def our_edits(source, target, typed):
    old, new = (words_of([token.text for token in doc], tags_of(doc)) for doc in (source, target))
    return list(edits_with_tags(old, new, (source, target) if typed else None))


def errant_edits(source, target):
    edits = map(classify, get_rule_edits(Alignment(source, target)))
    return [Lock(edit.o_start, edit.o_end, edit.c_str, edit.type) for edit in edits]


def untyped(edits):
    return [edit if edit.type == "UNK" else replace(edit, type="") for edit in edits]


@settings(max_examples=1500)
@given(randoms)
def test_edits_are_errants_whatever_the_tags(rng):
    words = rng.choices(WORDS[: rng.randint(3, len(WORDS))], k=rng.randint(0, 14))
    source, target = tagged(words, rng), tagged(mutated(words, rng), rng)
    expected = errant_edits(source, target)
    assert our_edits(source, target, typed=True) == expected
    assert our_edits(source, target, typed=False) == untyped(expected)


@settings(max_examples=1500)
@given(randoms)
def test_edits_found_without_tags_hold_under_any_tags(rng):
    words = rng.choices(WORDS[: rng.randint(3, len(WORDS))], k=rng.randint(0, 12))
    changed = mutated(words, rng)
    if (found := edits_without_tags(words, changed)) is not None:
        for _ in range(3):
            assert list(found) == untyped(errant_edits(tagged(words, rng), tagged(changed, rng)))


@settings(max_examples=150)
@given(randoms)
def test_the_table_gives_errants_edits_for_pairs_too_far_apart_to_search(rng):
    words = rng.choices(WORDS, k=rng.randint(10, 24))
    source, target = tagged(words, rng), tagged(mutated(mutated(words, rng), rng), rng)
    with patch("spanlock.extraction.alignment.MOST_SEARCHED", 0):
        assert our_edits(source, target, typed=True) == errant_edits(source, target)


@settings(max_examples=120)
@given(randoms)
def test_long_runs_are_merged_as_errant_merges_them(rng):
    def side(words):
        tags = rng.sample(TAGS, rng.randint(1, 6)) * 10 + [("POS", "PART")] * rng.randint(0, 1)
        return tagged(rng.choices(words, k=rng.randint(1, 2 * LONG_RUN)), rng, tags)

    source = side(["a", "cat", "acat", "We", ",", "sub", "way", "ran", "blue", "of", "under"])
    target = side(["A", "Cat", "a-cat", "we", ".", "subway", "runs", "green", "off", "-", "quiz"])
    assert our_edits(source, target, typed=True) == errant_edits(source, target)


@pytest.mark.parametrize(
    "target",
    [
        "Every day he feeds the old cats in the yard .",
        "Every day he feeds the cat in a yard .",
        "Every day feed he the old cat in the yard !",
        "every day he feed the old old cat in the yard",
        "",
    ],
)
def test_separate_edits_need_no_parse(target, stock):
    source = "Every day he feed the old cat in the yard ."
    found = edits_without_tags(source.split(), target.split())
    assert found is not None
    assert list(found) == untyped(stock(Pair(source, target)))


def test_a_mixed_run_is_left_to_the_parser():
    assert edits_without_tags(["We", "watch", "it"], ["We", "look", "at", "it"]) is None


def test_the_whole_pipeline_gives_errants_edits(stock):
    rng = random.Random(1)
    texts = [
        "There is a cat , and it ai n't gon na leave my friend 's yard .",
        "Let 's say that she has been to the market that the farmers run .",
        "Zoë paid € 5 for 寿司 🙂 yesterday",
    ]
    pairs = [Pair(t, " ".join(mutated(t.split(), rng))) for t in texts for _ in range(20)]
    pairs += [Pair("", "Hello"), Pair("Hello", ""), Pair("", "")]
    assert list(extract(pairs)) == list(map(stock, pairs))

    attributes = ["ORTH", "TAG", "POS", "LEMMA", "MORPH", "DEP", "HEAD"]
    sentences = [pair.target.split() for pair in pairs]
    for words, doc in zip(sentences, list(parse(sentences)), strict=True):
        with shared_parser() as parser:
            alone = parser.nlp(Doc(parser.nlp.vocab, words))
        assert doc.to_array(attributes).tolist() == alone.to_array(attributes).tolist()


def test_a_sample_of_real_pairs_gets_errants_edits(real_data, stock):
    pairs = random.Random(1).sample(real_pairs(real_data), 200)
    assert list(extract(pairs)) == list(map(stock, pairs))


def test_remembered_parses_keep_their_order_and_their_bound(monkeypatch):
    monkeypatch.setattr("spanlock.extraction.parser.RECENT_SENTENCES", 50)
    first = next(parse([["It", "rains"]]))
    sentences = [["It", "snows"], [], ["It", "rains"], ["It", "snows"]]
    docs = list(parse(sentences))
    assert [[word.text for word in doc] for doc in docs] == sentences
    assert docs[2] is first
    list(parse([str(number)] for number in range(50)))
    assert next(parse([["It", "rains"]])) is not first
