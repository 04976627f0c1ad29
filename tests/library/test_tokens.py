import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock.languages import ENGLISH, get_language
from spanlock.tokens import hyphen_balance

tokenize = ENGLISH.tokenize_typed
EXAMPLES = json.loads((Path(__file__).parents[1] / "typed_text.json").read_text(encoding="utf-8"))
PIECES = [*"abnst'-.,1 \"(é👍", "n't", "can", "not", "'s", "e.g.", "Mr."]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(("text", "joined", "split"), EXAMPLES)
def test_typed_text_is_tokenised_like_a_corpus(text, joined, split):
    assert " ".join(tokenize(text)) == joined
    assert " ".join(tokenize(text, split_hyphens=True)) == split


@given(texts, st.booleans())
def test_tokenising_again_changes_nothing(text, split):
    tokens = tokenize(text, split_hyphens=split)
    assert tokenize(" ".join(tokens), split_hyphens=split) == tokens


@given(st.text().filter(lambda text: "’" not in text))
def test_no_character_is_lost(text):
    expected = unicodedata.normalize("NFC", " ".join(text.split()))
    assert "".join(tokenize(text)) == expected.replace(" ", "")


@pytest.mark.parametrize(
    ("code", "sentence", "typed", "tokens"),
    [
        ("uk", "наш під’їзд", "під’їзди м'яч", "під’їзди м'яч"),
        ("uk", "наш під'їзд", "під’їзди", "під'їзди"),
        ("en", "Jo ’s dog", "Al’s, don’t", "Al ’s , do n’t"),
        ("fr", "qu’ il voit", "l’ami", "l’ ami"),
        ("zh", "他 说 don ’ t", "won’t", "won ’ t"),
        ("fr", "il voit", "l’ami", "l' ami"),
    ],
)
def test_a_curly_apostrophe_stays_in_a_sentence_that_has_one(code, sentence, typed, tokens):
    for text in (typed, tokens):  # The server tokenises the editor's tokens again.
        found = get_language(code).tokenize_typed(text, beside=sentence.split())
        assert " ".join(found) == tokens


def test_the_balance_tells_a_corpus_that_splits_hyphens():
    assert hyphen_balance(["well", "-", "known", "--"]) == 1
    assert hyphen_balance(["well-known", "x"]) == -1


def test_a_token_that_the_sentence_has_whole_stays_whole():
    beside = ["his/her", "don’t", "(a)", "cannot", "x\\y"]
    typed = "His/her, this/her don't (a) (b) cannot x\\y"
    assert " ".join(tokenize(typed, beside=beside)) == (
        "His/her , this / her don't (a) ( b ) cannot x\\y"
    )


@given(texts, st.lists(texts), st.booleans())
def test_tokenising_again_beside_any_sentence_changes_nothing(text, sentence, split):
    options = {"split_hyphens": split, "beside": " ".join(sentence).split()}
    tokens = tokenize(" ".join([text, *sentence]), **options)
    assert tokenize(" ".join(tokens), **options) == tokens
    assert tokenize(" ".join(sentence), **options) == tuple(options["beside"])
