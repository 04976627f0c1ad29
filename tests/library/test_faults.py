"""Planted faults. All sentences are model-written."""

import pytest

from spanlock.cases import Pair
from spanlock.checks import Limits, refusals
from spanlock.edits import Action, Edit, apply
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import ENGLISH, get_language
from spanlock.locks import derive_target
from spanlock.synthetic import english_faults
from spanlock.synthetic.faults import FaultKind, Spoiler
from spanlock.synthetic.mistakes import Mistakes

SEEDS = [str(seed) for seed in range(40)]
LONG = (
    "Yesterday my aunt say that we can buy a ticket for them , and she is a good cook .",
    "Yesterday my aunt said that we can buy a ticket for them , and she is a good cook .",
)
ANY_CHANGE = Limits()
AUTHORS = (Edit(18, 19, "driver"),)


def original_of(source, target=None, limits=ANY_CHANGE):
    (locks,) = ENGLISH.extract([Pair(source, target or source)])
    tokens = source.split()
    return Spoiler(tokens, locks, english_faults.slips(tokens, locks), limits, ENGLISH)


def targets(original, seeds=SEEDS, kind=None):
    faults = (original.spoil((), seed) for seed in seeds)
    return {
        " ".join(derive_target(original.tokens, original.locks, fault.perturbation))
        for fault in faults
        if fault and kind in (None, fault.kind)
    }


@pytest.mark.parametrize(
    ("sentence", "faulty"),
    [
        ("They like tea .", {"They likes tea ."}),
        ("Tom can swim .", {"Tom can swims .", "Tom can to swim ."}),
        ("Tom saw a dog .", {"Tom saw a dogs .", "Tom saw an dog ."}),
        ("Tom sat with them .", {"Tom sat with they ."}),
        ("Tom fed our cat .", {"Tom fed the our cat ."}),
        ("Tom hates winter .", {"Tom hates witner ."}),
        ("Does he have tea ?", set()),
        ("Tom ran .", set()),
    ],
)
def test_every_new_error_in_a_sentence_is_plainly_wrong(sentence, faulty):
    assert targets(original_of(sentence)) == faulty


@pytest.mark.parametrize(
    ("source", "target", "faulty"),
    [
        ("Last week Tom go home .", "Last week Tom went home .", "Last week Tom could went home ."),
        ("The boy have tea .", "The boy has tea .", "The boys has tea ."),
        ("Tom has many book .", "Tom has many books .", "Tom has every books ."),
        ("Tom is student .", "Tom is a student .", "Tom is a students ."),
        ("Tom ate a egg .", "Tom ate an egg .", "Tom ate an new egg ."),
    ],
)
def test_without_its_reason_the_locked_correction_makes_an_error(source, target, faulty):
    assert faulty in targets(original_of(source, target), kind=FaultKind.LOST_REASON)


@pytest.mark.parametrize("action", list(Action))
def test_a_fault_keeps_the_locks_the_limits_and_the_number_of_edits(action):
    limits = Limits(actions=frozenset([action]))
    original = original_of(*LONG, limits)
    for seed in SEEDS[:10]:
        fault = original.spoil(AUTHORS, seed)
        assert fault == original.spoil(AUTHORS, seed)
        if action is Action.DELETE and fault is None:
            continue
        assert [edit.action for edit in fault.perturbation] == [action]
        assert not refusals(original.tokens, original.locks, [fault.perturbation], limits)


def test_an_edit_that_is_kept_cannot_undo_the_fault():
    original, kept = original_of("Tom saw a dog ."), [Edit(2, 3, "some")]
    faults = [original.spoil(kept, seed, keep_edits=True) for seed in SEEDS]
    assert faults == [None] * len(SEEDS)  # "Tom saw some dogs" would be good English.
    original = original_of(*LONG)
    fault = original.spoil(AUTHORS, "0", keep_edits=True)
    assert "driver" in apply(original.tokens, fault.perturbation)
    assert len(fault.perturbation) == 2


def put_back(code, corpus, *sentence):
    """The targets that the mistakes of `corpus` make of a `sentence`: a source and its targets."""
    language = get_language(code)

    def locked(texts):
        source, target, *others = map(language.read, texts)
        return next(with_locks([Sentence(source, target, other_targets=(*others,), language=code)]))

    ours = locked(sentence)
    tokens, mistakes = ours.source.split(), Mistakes([*map(locked, corpus), ours], language)
    spoiler = Spoiler(tokens, ours.locks, mistakes.slips(tokens, ours.locks), ANY_CHANGE, language)
    faults = filter(None, (spoiler.spoil((), seed) for seed in SEEDS))
    spoiled = (derive_target(tokens, ours.locks, fault.perturbation) for fault in faults)
    return {language.show(" ".join(target)) for target in spoiled}


MISSPELT = ("Це велека хата .", "Це велика хата .")
WRONG_CHARACTER = ("那时猴我很小。", "那时候我很小。")


@pytest.mark.parametrize(
    ("code", "corpus", "sound", "faulty"),
    [
        ("uk", [MISSPELT], "Це моя машина .", {"Це моя машена ."}),
        ("uk", [], "Це моя машина .", {"Це моя маишна ."}),
        ("uk", [("Я читав лист .", "Я читаю лист .")], "Я маю час .", set()),
        ("uk", [MISSPELT], "Це Марина , my friend .", set()),
        ("zh", [WRONG_CHARACTER], "这里气候好。", {"这里气猴好。"}),
        ("zh", [], "请解决。", {"请决解。"}),
        ("zh", [], "讲故事。", set()),
        ("et", [], "See on raamatukogu .", {"See on raamtaukogu ."}),
    ],
)
def test_a_misspelling_is_a_learners_if_one_fits_and_makes_no_word(code, corpus, sound, faulty):
    assert put_back(code, corpus, sound, sound) == faulty


def test_a_misspelling_keeps_clear_of_what_any_reference_corrects():
    assert put_back("zh", [WRONG_CHARACTER], "气候好。", "气候好。", "天候好。") == set()


@pytest.mark.parametrize(
    ("references", "without_comma", "faulty"),
    [
        ([" ,", " ,"], 0, {"Бачу що ти тут ."}),
        ([" ,", ""], 0, set()),
        ([" ,"], 0, set()),
        ([" ,", " ,"], 4, set()),
    ],
)
def test_a_comma_is_left_out_only_where_all_agree_that_it_is_needed(
    references, without_comma, faulty
):
    corpus = [
        (f"Знаю що це {n} .", *(f"Знаю{comma} що це {n} ." for comma in references))
        for n in range(9)
    ]
    corpus += [(f"Ну що там {n} ?",) * 2 for n in range(without_comma)]
    assert put_back("uk", corpus, "Бачу , що ти тут .", "Бачу , що ти тут .") == faulty
