"""The promises of the lock rules, tried on sentences of few distinct words, where ties abound."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spanlock.cases import Pair
from spanlock.checks import Limits, refusals
from spanlock.checks.rules import edits_differ
from spanlock.edits import Edit, Span, apply, diff
from spanlock.locks import Lock, derive_target, shifted, with_marks
from spanlock.perturbations import recover

phrases = st.lists(st.sampled_from("abc"), max_size=2).map(" ".join)
sentences = st.lists(st.sampled_from("abc"), max_size=8).map(tuple)


@st.composite
def originals(draw):
    """Tokens and locks: gaps, neighbouring locks and two locks at one gap included."""
    tokens, locks = [], []
    for words, is_locked in draw(st.lists(st.tuples(phrases, st.booleans()), max_size=7)):
        start = len(tokens)
        tokens += words.split()
        if is_locked and (correction := draw(phrases)) != words:
            locks.append(Lock(start, len(tokens), correction, "R:OTHER"))
    return tuple(tokens), tuple(locks)


@st.composite
def accepted(draw):
    """An original and a perturbation, made of whichever random edits the rules let through."""
    tokens, locks = draw(originals())
    edits = st.tuples(st.integers(0, len(tokens)), st.integers(0, 3), phrases)
    perturbation = []
    for start, width, text in draw(st.lists(edits, min_size=3, max_size=8)):
        longer = [*perturbation, Edit(start, start + width, text)]
        if not refusals(tokens, locks, [longer], Limits()):
            perturbation = longer
    assume(perturbation)
    return tokens, locks, perturbation


def pair(tokens, locks, perturbation=()):
    source, target = apply(tokens, perturbation), derive_target(tokens, locks, perturbation)
    return Pair(" ".join(source), " ".join(target))


@settings(max_examples=200)
@given(accepted())
def test_no_accepted_perturbation_changes_a_lock(example):
    tokens, locks, perturbation = example
    # Numbered tokens tell a word that stayed from an equal word that was typed.
    numbered = tuple(map(str, range(len(tokens))))
    source = apply(numbered, perturbation)
    for lock, moved in zip(locks, shifted(locks, perturbation), strict=True):
        assert source[moved.start : moved.end] == numbered[lock.start : lock.end]
        assert (moved.correction, moved.type) == (lock.correction, lock.type)
        assert all(int(word) < lock.start for word in source[: moved.start] if word.isdigit())
        assert all(int(word) >= lock.end for word in source[moved.end :] if word.isdigit())


@settings(max_examples=200)
@given(accepted())
def test_shifted_corrections_turn_the_variants_source_into_its_target(example):
    tokens, locks, perturbation = example
    moved = shifted(locks, perturbation)
    corrected = apply(apply(tokens, perturbation), [lock.edit for lock in moved])
    assert corrected == derive_target(tokens, locks, perturbation)
    assert edits_differ(locks, perturbation, moved) is None


@settings(max_examples=200)
@given(accepted())
def test_every_accepted_variant_is_recovered_from_its_text(example):
    tokens, locks, perturbation = example
    variant = pair(tokens, locks, perturbation)
    recovered = recover(pair(tokens, locks), locks, variant)
    assert pair(tokens, locks, recovered) == variant
    assert refusals(tokens, locks, [recovered], Limits()) == []


@given(originals(), sentences, sentences)
def test_what_is_recovered_from_any_text_replays_to_it(original, source, target):
    tokens, locks = original
    variant = Pair(" ".join(source), " ".join(target))
    recovered = recover(pair(tokens, locks), locks, variant)
    assert recovered is None or pair(tokens, locks, recovered) == variant


positions = st.integers(-2, 9) | st.integers() | st.builds(pow, st.just(10), st.just(5000))
texts = phrases | st.text(st.characters(exclude_categories=()))


@settings(max_examples=200)
@given(originals(), st.lists(st.builds(Edit, positions, positions, texts), max_size=3))
def test_any_edits_get_a_storable_answer(original, perturbation):
    tokens, locks = original
    findings = refusals(tokens, locks, [perturbation], Limits())
    stored = [finding.detail for finding in findings] or apply(tokens, perturbation)
    assert b"\0" not in " ".join(stored).encode()
    assert all(0 <= f.span.start <= f.span.end <= len(tokens) for f in findings if f.span)


@given(sentences, sentences)
def test_a_diff_turns_one_sentence_into_the_other(before, after):
    assert apply(before, diff(before, after)) == after


@given(originals(), st.data())
def test_marks_get_locked_without_changing_the_target(original, data):
    tokens, locks = original
    bounds = st.lists(st.integers(0, len(tokens)), min_size=2, max_size=2).map(sorted)
    marks = [Span(*ends) for ends in data.draw(st.lists(bounds, max_size=3))]
    marked = with_marks(tokens, locks, marks)
    assert derive_target(tokens, marked, []) == derive_target(tokens, locks, [])
    for index in {index for mark in marks for index in range(mark.start, mark.end)}:
        assert sum(lock.start <= index < lock.end for lock in marked) == 1
