from collections import Counter
from dataclasses import replace

import pytest

from spanlock.files.options import OptionError
from spanlock.formats.corpus.sampling import Selection, select
from spanlock.formats.corpus.sentences import Sentence
from spanlock.locks import Lock

LOCKS = (Lock(0, 1, "x", "R:VERB:SVA"), Lock(1, 1, "a", "M:DET"))
# Line n has n % 3 errors and n % 5 + 1 tokens.
CORPUS = [
    Sentence(source := "w " * (n % 5) + str(n), "x" if n % 3 else source, line=n) for n in range(90)
]


def chosen(locked=None, **selection):
    def lock(sentences):
        for sentence in sentences:
            (locked if locked is not None else []).append(sentence)
            yield replace(sentence, locks=LOCKS[: sentence.line % 3])

    return [sentence.line for sentence in select(iter(CORPUS), Selection(**selection), lock)]


@pytest.mark.parametrize(
    ("selection", "keeps"),
    [
        ({}, lambda n: True),
        ({"min_tokens": 2, "max_tokens": 3}, lambda n: n % 5 in (1, 2)),
        ({"min_errors": 1, "max_errors": 1}, lambda n: n % 3 == 1),
        ({"error_types": ("det",)}, lambda n: n % 3 == 2),
        ({"error_types": ("VERB:SVA",)}, lambda n: n % 3),
        ({"error_types": ("VER",)}, lambda n: False),
        ({"error_free_share": 0}, lambda n: n % 3),
    ],
)
def test_filters_keep_what_they_name(selection, keeps):
    assert chosen(**selection) == list(filter(keeps, range(90)))


def test_a_sample_follows_its_seed_and_keeps_the_files_order():
    sample = chosen(size=10, seed=1)
    assert sample == sorted(set(sample)) == chosen(size=10, seed=1) != chosen(size=10, seed=2)
    assert len(sample) == 10


@pytest.mark.parametrize(
    ("selection", "free", "others"),
    [
        ({"error_free_share": 0.2}, 15, 60),
        ({"error_free_share": 0.3, "size": 10}, 3, 7),
        ({"error_free_share": 0.9, "size": 50}, 30, 20),
        ({"error_free_share": 0.25, "size": 80, "min_errors": 2}, 10, 30),
    ],
)
def test_error_free_sentences_make_up_at_most_their_share(selection, free, others):
    assert Counter(n % 3 == 0 for n in chosen(**selection)) == {True: free, False: others}


def test_a_small_sample_does_not_lock_the_whole_corpus():
    assert len(chosen(locked := [], size=3, min_errors=1)) == 3
    assert len(locked) < 15


@pytest.mark.parametrize(
    "make",
    [
        lambda: Selection(size=0),
        lambda: Selection(min_tokens=5, max_tokens=4),
        lambda: Selection(error_free_share=20),
    ],
)
def test_impossible_options_are_refused(make):
    with pytest.raises(OptionError):
        make()
