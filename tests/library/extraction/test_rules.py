"""The model's rules, run once for each kind of token, against spaCy's own run of them."""

import random

import pytest
from spacy.tokens import Doc

from spanlock.extraction.pipeline import shared_parser
from spanlock.extraction.rules import MATCHED_WORDS, OPENING_RELATION, OPENING_WORDS, Rules

DERIVED = ["POS", "LEMMA", "MORPH"]
# All that each regular expression of the patterns matches.
REGULAR = {"^n'?t$": ["n't", "nt"], "^n[ou]thin'$": ["nothin'", "nuthin'"], "^y'?$": ["y", "y'"]}


@pytest.fixture(scope="module")
def nlp():
    with shared_parser() as parser:
        return parser.nlp


@pytest.fixture(scope="module")
def patterns(nlp):
    return [it for rule in nlp.get_pipe("attribute_ruler").patterns for it in rule["patterns"]]


def named(token, attribute):
    value = token.get(attribute, {})
    if isinstance(value, str):
        return [value]
    return REGULAR[value["REGEX"]] if "REGEX" in value else value.get("IN", [])


def test_the_patterns_look_at_no_more_than_is_assumed(patterns):
    assert {key for pattern in patterns for token in pattern for key in token} == {
        "LOWER",
        "TAG",
        "DEP",
        "IS_SPACE",
    }
    assert set().union(*REGULAR.values()) == MATCHED_WORDS
    assert max(map(len, patterns)) == 2
    for first, _ in (pattern for pattern in patterns if len(pattern) == 2):
        words = set(named(first, "LOWER"))
        assert (words and words <= OPENING_WORDS) or named(first, "DEP") == [OPENING_RELATION]


def test_any_tokens_get_what_spacy_gives_them(nlp, patterns):
    rng, rules = random.Random(1), Rules(nlp)
    others = [*sorted(MATCHED_WORDS | OPENING_WORDS), "cats", "running", "better", "Paris", "3"]
    tags, relations = nlp.get_pipe("tagger").labels, ["ROOT", "aux", "nsubj", "mark", "expl"]

    def matching(token):
        word = rng.choice(named(token, "LOWER") or others)
        tag, relation = named(token, "TAG") or tags, named(token, "DEP") or relations
        return rng.choice([word, word.title()]), rng.choice(tag), rng.choice(relation)

    for pattern in patterns * 4:
        tokens = [matching(token) for token in [*rng.choice(patterns), *pattern, {}]]
        words, fine, deps = map(list, zip(*tokens, strict=True))
        ours, theirs = (
            Doc(nlp.vocab, words, tags=fine, deps=deps, heads=[0] * len(words)) for _ in range(2)
        )
        rules.apply([ours])
        nlp.get_pipe("lemmatizer")(nlp.get_pipe("attribute_ruler")(theirs))
        assert ours.to_array(DERIVED).tolist() == theirs.to_array(DERIVED).tolist(), tokens
