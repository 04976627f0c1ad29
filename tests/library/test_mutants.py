"""The quick version of `benchmarks.gate`: a toy corrector, on model-written sentences."""

import re

import pytest

import spanlock
from benchmarks import mutants

SPELLINGS = {
    "teh": "the",
    "freind": "friend",
    "wich": "which",
    "becuase": "because",
    "recieved": "received",
    "untill": "until",
    "belive": "believe",
    "tommorow": "tomorrow",
}
PATTERNS = [
    "My freind and the {} belive that their new school is very good .",
    "However the {} recieved a letter wich gave some informations about their trip .",
    "The {} will wait at teh station untill their train comes .",
    "Many people think that the {} left the house early on that cold morning becuase an important"
    " meeting about their new project will start in the city tommorow at noon .",
]
PEOPLE = "teacher doctor student manager farmer singer lawyer driver writer nurse"
SOURCES = [pattern.format(who) for who in PEOPLE.split() for pattern in PATTERNS]


def real(text):
    return re.sub(r"\w+", lambda word: SPELLINGS.get(word[0], word[0]), text)


def reference(text):
    return real(text).replace("However", "However ,").replace("informations", "information")


BROKEN, HONEST = mutants.broken(real, 0, len(SOURCES)), mutants.honest(real, 1)


@pytest.fixture(scope="module", params=["without references", "with references"])
def saved(request, tmp_path_factory):
    """Three variants a sentence, made once."""
    path = tmp_path_factory.mktemp("mutants") / "probe.jsonl"
    has_references = request.param == "with references"
    spanlock.probe(
        [(it, reference(it) if has_references else None) for it in SOURCES],
        real,
        variants=3,
        save=path,
    )
    return path


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_corrector_fails(saved, name):
    result = spanlock.probe(saved, mutants.broken(real, 0, len(SOURCES))[name], real)
    assert result.verdict == "failed", result.reason


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_corrector_passes(saved, name):
    result = spanlock.probe(saved, *mutants.honest(real, 1)[name])
    assert result.verdict == "passed", result.reason
