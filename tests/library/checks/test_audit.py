import json
from collections import Counter

import pytest
from click.testing import CliRunner

from spanlock.cases import Case, Pair, Variant
from spanlock.checks.audit import audit
from spanlock.cli.main import main
from spanlock.edits import Edit
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.locks import Lock

PARA = """\
O-S She like green tea .
O-T She likes green tea .
A1-S She like hot black coffee .
A1-T She likes hot black coffee .
A2-S She like green tea .
A2-T She likes green tea .
A3-S She like hot black coffee .
A3-T She likes hot black coffee .
A4-S She love green tea .
A4-T She loves green tea .
A5-S She like green apples .
A5-T She likes green tea .

O-S We ate a pear ’’ .
O-T We ate a pear .
A1-S We ate a apple ’’ .
A1-T We ate a apple .
A2-S They ate a pear ’’ .
A2-T They ate a pear .
A3-S We had a pear ’’ .
A3-T We had a pear .
A4-S We bought a pear ’’ .
A4-T We bought a pear .
A5-S I ate a pear ’’ .
A5-T I ate a pear .
"""
REFUSED = [
    (1, 2, "unchanged"),
    (1, 3, "duplicate"),
    (1, 4, "touches_lock"),
    (1, 4, "edits_differ"),
    (1, 5, "wrong_target"),
    (1, 5, "edits_differ"),
]


@pytest.fixture
def run(tmp_path):
    def run(*options, text=PARA):
        path = tmp_path / "para.txt"
        path.write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["audit", str(path), *options])

    return run


def places(result):
    return [(f["case"], f["variant"], f["code"]) for f in json.loads(result.stdout)["findings"]]


def test_each_fault_is_reported_at_its_case_and_variant_counted_from_one(run):
    result = run("--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["variants"], report["clean"]) == (0, 10, 6)
    strays = [(2, variant, "stray_quote") for variant in (None, 1, 2, 3, 4, 5)]
    assert Counter(places(result)) == Counter([*REFUSED, (2, 1, "a_an"), *strays])


def test_several_processes_give_the_report_of_one(run, monkeypatch):
    monkeypatch.setattr("spanlock.checks.audit.SENTENCES_AT_ONCE", 6)
    alone, shared = (run("--json", "--jobs", jobs, text=f"{PARA}\n{PARA}") for jobs in "12")
    assert shared.stdout == alone.stdout
    assert {case for case, _, _ in places(shared)} == {1, 2, 3, 4}


def test_a_table_of_plain_sentences_is_audited(tmp_path):
    (path := tmp_path / "mine.csv").write_text(
        "source,target,variant 1,variant 2\n"
        "She like tea.,She likes tea.,She like coffee.,She love tea.\n"
    )
    result = CliRunner().invoke(main, ["audit", str(path), "--json", "--no-warnings"])
    assert places(result) == [(1, 2, "touches_lock"), (1, 2, "edits_differ")]


def test_warnings_can_be_left_out(run):
    assert places(run("--json", "--no-warnings")) == REFUSED


def test_the_amount_of_change_is_limited_only_when_asked(run):
    found = places(run("--json", "--no-warnings", "--max-changed-tokens", "2", "--variants", "4"))
    assert set(found) - set(REFUSED) == {
        (1, None, "wrong_count"),
        (2, None, "wrong_count"),
        (1, 1, "too_much_change"),
        (1, 3, "too_much_change"),
    }


def test_the_plain_report_lists_findings_and_ends_with_totals(run):
    lines = run().stdout.splitlines()
    assert "case 1, variant 3: refusal duplicate: This is the same as variant 1." in lines
    assert lines[-1].endswith(
        "10, of which 7 can be rebuilt without changing a locked error and 6 have no refusal."
    )


def test_a_file_that_is_no_benchmark_is_refused_by_name(run):
    result = run(text="Just a sentence .\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "para.txt" in result.stderr


def test_an_audit_gives_the_locks_and_the_perturbations_to_work_on():
    variant = Variant("She like black tea .", "She likes black tea .")
    (result,) = audit([Case(Pair("She like green tea .", "She likes green tea ."), (variant,))])
    assert result.locks == (Lock(1, 2, "likes", "R:VERB:SVA"),)
    assert result.variants[0].perturbation == (Edit(2, 3, "black"),)


def test_stored_locks_hold_and_a_stored_perturbation_is_kept_only_if_it_replays():
    wide, stale = (Edit(0, 2, "We ran"),), (Edit(0, 1, "He"),)
    variants = (
        Variant("We ran fastly .", "We ran fastly .", wide),
        Variant("They ran fastly .", "They ran fastly .", stale),
        Variant("I ran home .", "I ran home ."),
    )
    original, locks = Pair("I ran fastly .", "I ran fastly ."), (Lock(2, 3, "fastly", "UNK"),)
    (result,) = audit([Case(original, variants, locks=locks)], warn=False)
    assert [v.perturbation for v in result.variants] == [wide, (Edit(0, 1, "They"),), None]
    assert [f.code for f in result.variants[2].findings] == ["touches_lock"]


def test_an_empty_target_is_a_warning():
    (result,) = audit([Case(Pair("Bye .", ""), (Variant("Bye . Thanks .", "Thanks ."),))])
    assert [finding.code for finding in result.findings] == ["empty_target"]


def test_nearly_every_released_variant_replays(real_data):
    cases = read_benchmark_path(real_data / "robustgec" / "bea19" / "para.txt")[:30]
    variants = [variant for result in audit(cases, warn=False) for variant in result.variants]
    assert sum(variant.is_clean for variant in variants) >= 0.95 * len(variants) > 0
