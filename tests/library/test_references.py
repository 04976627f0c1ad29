"""The rules on locks, where several references lock overlapping spans."""

from random import Random

from spanlock.cases import Case, Pair, Variant
from spanlock.checks import Limits, refusals, warnings
from spanlock.checks.audit import audit
from spanlock.checks.rules import edits_differ
from spanlock.edits import Edit, Span, apply
from spanlock.extraction import extract
from spanlock.locks import Lock, by_reference, joined, places, reading, touched
from spanlock.perturbations import perturbed, recover

ORIGINAL = Pair(
    "Yesterday my aunt buy bicycle in the town .",
    "Yesterday my aunt bought a bicycle in the town .",
    other_targets=(
        "Yesterday my aunt buy bicycle in the town .",
        "Yesterday , my aunt bought bicycles in the town .",
    ),
)
TOKENS = ORIGINAL.source.split()


def test_each_extracted_edit_names_its_reference():
    single, locks, last = extract([Pair("a b", "a b"), ORIGINAL, Pair("He go .", "He goes .")])
    assert [[lock.correction for lock in some] for some in by_reference(locks, 3)] == [
        ["bought", "a"],
        [],
        [",", "bought", "bicycles"],
    ]
    assert (single, [lock.reference for lock in last]) == ((), [0])


def test_a_word_that_only_a_later_reference_changes_is_locked():
    (locks,) = extract([ORIGINAL])
    for edit in Edit(4, 5, "scooter"), Edit(0, 1, "Yesterday ,"):
        assert [it.code for it in refusals(TOKENS, locks, [[edit]], Limits())] == ["touches_lock"]


def test_a_variant_gets_a_target_for_each_reference_and_each_is_checked():
    (locks,) = extract([ORIGINAL])
    edits = [Edit(2, 3, "old uncle")]
    variant = perturbed(ORIGINAL, locks, edits)
    assert variant.targets == tuple(it.replace("aunt", "old uncle") for it in ORIGINAL.targets)
    (found,) = extract([variant])
    assert edits_differ(locks, edits, found) is None
    assert "“bicycles”" in edits_differ(locks, edits, found[:-1]).detail
    assert warnings(TOKENS, locks, [edits]) == []


def test_the_audit_names_the_reference_whose_target_does_not_follow():
    source, *targets = (it.replace("aunt", "uncle") for it in (ORIGINAL.source, *ORIGINAL.targets))
    variant = Variant(source, targets[0], other_targets=(targets[1], ORIGINAL.targets[2]))
    (result,) = audit([Case(ORIGINAL, (variant,))], warn=False)
    assert "target of reference 2 does not match" in result.variants[0].findings[0].detail


def random_edits(rng, length, word):
    cuts = sorted(rng.sample(range(length + 1), 4))
    ends = [rng.choice([start, end]) for start, end in (cuts[:2], cuts[2:])]
    return [Edit(start, end, f"{word}{start}") for start, end in zip(cuts[::2], ends, strict=True)]


def test_overlapping_locks_make_places_that_give_every_target_and_recover_every_variant():
    rng, tokens, recovered = Random(1), list("abcdefghijklmn"), 0
    for _ in range(500):
        references = [random_edits(rng, 14, word) for word in "xyz"]
        locks = joined([Lock(e.start, e.end, e.text, "") for e in edits] for edits in references)
        targets = [" ".join(apply(tokens, edits)) for edits in references]
        found = places(locks)
        for number, target in enumerate(targets):
            edits = [Edit(s.start, s.end, reading(tokens, s, its, number)) for s, its in found]
            assert " ".join(apply(tokens, edits)) == target
        original = Pair(" ".join(tokens), targets[0], other_targets=tuple(targets[1:]))
        free = [edit for edit in random_edits(rng, 14, "new") if not touched(edit, locks)]
        variant = perturbed(original, locks, free)
        again = recover(original, locks, variant)
        assert not any(touched(Span(it.start, it.end), locks) for it in again)
        assert perturbed(original, locks, again).targets == variant.targets
        recovered += bool(free)
    assert recovered > 100
