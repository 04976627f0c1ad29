import re
import subprocess
import sys
from pathlib import Path

import pytest

from spanlock.cases import Pair
from spanlock.checks import Limits, refusals
from spanlock.checks.registry import CHECKS, Level
from spanlock.checks.rules import edits_differ
from spanlock.edits import Action, Edit, Span
from spanlock.locks import Lock
from spanlock.perturbations import recover

ROOT = Path(__file__).parents[3]

ORIGINAL = Pair("Ann have been feeding cat daily .", "Ann has been feeding the cat daily .")
TOKENS = ORIGINAL.source.split()
LOCKS = (Lock(1, 2, "has", "R:VERB:SVA"), Lock(4, 4, "the", "M:DET"))
BOB, OFTEN = Edit(0, 1, "Bob"), Edit(5, 6, "often")


def refused(*perturbations, **limits):
    findings = refusals(TOKENS, LOCKS, perturbations, Limits(**limits))
    assert all(finding.level is Level.REFUSAL for finding in findings)
    return [(finding.variant, finding.code) for finding in findings]


@pytest.mark.parametrize(
    "edit",
    [BOB, Edit(1, 1, "too"), Edit(2, 2, "also"), Edit(3, 4, "washing"), Edit(4, 5, "dog")],
)
def test_an_edit_may_stand_right_beside_a_lock(edit):
    assert refused([edit]) == []


@pytest.mark.parametrize(
    ("edits", "code"),
    [
        ([Edit(1, 2, "has")], "touches_lock"),
        ([Edit(0, 2, "We have")], "touches_lock"),
        ([Edit(4, 4, "the")], "touches_lock"),
        ([Edit(3, 5, "walking dog")], "touches_lock"),
        ([], "unchanged"),
        ([Edit(0, 1, " Ann\u200b ")], "unchanged"),
        ([Edit(5, 6, ""), Edit(6, 6, "daily")], "unchanged"),
        ([Edit(4, 6, "dog"), OFTEN], "overlapping_edits"),
        ([Edit(6, 6, "now"), Edit(6, 6, "here")], "overlapping_edits"),
        ([Edit(-1, 0, "So")], "out_of_range"),
        ([Edit(6, 8, "!")], "out_of_range"),
        ([Edit(6, 5, "now")], "out_of_range"),
        ([Edit(0, 1, "B\0b")], "invalid_text"),
        ([Edit(0, 1, "\ud83d")], "invalid_text"),
    ],
)
def test_a_broken_rule_is_refused_by_its_code(edits, code):
    assert refused(edits) == [(0, code)]


def test_accents_emoji_and_markup_are_text():
    assert refused([Edit(0, 1, "Zoë 👩\u200d🔬 <b> =SUM(1)")]) == []


def test_a_refusal_points_at_the_lock_and_names_it():
    (finding,) = refusals(TOKENS, LOCKS, [[Edit(3, 5, "")]], Limits())
    assert finding.span == Span(4, 4)
    assert "missing “the”" in finding.detail


def test_the_later_of_two_equal_variants_is_the_duplicate():
    composed, decomposed = Edit(0, 1, "Zo\u00eb"), Edit(0, 1, "Zoe\u0308")
    assert refused([composed], [OFTEN], [decomposed]) == [(2, "duplicate")]


def test_two_unchanged_variants_are_not_also_duplicates():
    assert refused([], []) == [(0, "unchanged"), (1, "unchanged")]


def test_deleting_every_word_is_refused():
    findings = refusals(["Hello", "."], [], [[Edit(0, 2, "")]], Limits())
    assert [finding.code for finding in findings] == ["empty_source"]


def test_the_count_is_refused_for_the_whole_case():
    assert refused([BOB], variants=2) == [(None, "wrong_count")]
    assert refused([BOB], [OFTEN], variants=2) == []


def test_limits_bound_the_edits_and_the_sum_of_their_tokens():
    edits = [BOB, Edit(5, 6, "every day")]
    assert refused(edits, max_edits=2, max_tokens=3) == []
    assert refused(edits, max_edits=1) == refused(edits, max_tokens=2) == [(0, "too_much_change")]


@pytest.mark.parametrize("text", ["word " * 1000, "o" * 20_000], ids=["tokens", "characters"])
def test_a_variant_that_no_benchmark_file_could_hold_is_refused_without_limits(text):
    assert refused([Edit(0, 1, text)]) == [(0, "too_much_change")]


def test_only_the_projects_actions_are_allowed():
    found = refused([BOB], [Edit(5, 6, "")], actions=frozenset({Action.REPLACE}))
    assert found == [(1, "action_not_allowed")]


def test_edits_must_be_the_originals_shifted_whatever_their_types():
    longer = [Edit(0, 1, "My aunt")]
    same = [Lock(2, 3, "has", "R:OTHER"), Lock(5, 5, "the", "M:DET")]
    assert edits_differ(LOCKS, longer, same) is None
    finding = edits_differ(LOCKS, longer, [same[0], Lock(5, 6, "the cat", "R:OTHER")], 3)
    assert (finding.code, finding.variant, finding.span) == ("edits_differ", 3, Span(4, 4))
    assert edits_differ(LOCKS, longer, [*same, Lock(6, 7, "", "U:ADV")]).span is None


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Bob have been feeding cat often .", "Bob has been feeding the cat often .", (BOB, OFTEN)),
        (
            "Ann have been feeding old cat daily .",
            "Ann has been feeding the old cat daily .",
            (Edit(4, 5, "old cat"),),
        ),
        (ORIGINAL.source, ORIGINAL.target, ()),
        ("Ann has been feeding cat daily .", "Ann has been feeding the cat daily .", None),
        ("Bob have been feeding cat daily .", ORIGINAL.target, None),
    ],
)
def test_a_variants_text_gives_its_smallest_perturbation_or_none(source, target, expected):
    assert recover(ORIGINAL, LOCKS, Pair(source, target)) == expected


def test_refusals_load_no_language_tools():
    script = (
        "import sys, spanlock.checks as c, spanlock.suggestions as s;"
        "c.refusals(['a'], [], [[]], c.Limits()); s.available();"
        "print(*{'spacy', 'wordfreq', 'torch'} & sys.modules.keys(), end='')"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=ROOT / "annotation") == b""


def test_warnings_can_do_without_torch():
    script = (
        "import sys, spanlock.checks as c, spanlock.extraction as e;"
        "e.do_without_torch(); c.warnings(['a'], [], []);"
        "print(*{'spacy', 'torch'} & sys.modules.keys(), end='')"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=ROOT / "annotation") == b"spacy"


def test_the_docs_have_the_registrys_line_for_each_check():
    page = (ROOT / "docs" / "variants.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (refusal|warning) \| (.+) \|$", page, re.MULTILINE)
    assert rows == [(check.code, check.level, check.summary) for check in CHECKS.values()]
