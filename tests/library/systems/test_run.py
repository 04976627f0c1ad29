import json
from hashlib import sha256

import pytest

from spanlock.systems import Answer, Flaw, Journal, Monitor, Runner, check_answered, predict
from spanlock.systems.events import Caveat, Resumed
from spanlock.systems.journal import AnswerFile
from spanlock.systems.protocol import PredictionError

SOURCES = [f"Cat {number} is n't here ." for number in range(7)]
SHOUTED = [Answer(source.upper()) for source in SOURCES]


class Shouter:
    batch_size = 3

    def __init__(self, fail_at=None):
        self.batches, self.fail_at = [], fail_at

    def correct(self, sentences):
        if self.fail_at in sentences:
            raise KeyboardInterrupt
        self.batches.append(sentences)
        return [sentence.upper() for sentence in sentences]


class Fixed:
    def __init__(self, *answers):
        self.answers = answers

    def correct(self, sentences):
        return self.answers


@pytest.fixture
def journal(tmp_path):
    """The journal of a run that was interrupted after three answers."""
    journal = Journal(tmp_path / "run.partial", "shouter")
    with pytest.raises(KeyboardInterrupt):
        predict(Shouter(fail_at=SOURCES[3]), SOURCES, journal=journal)
    return journal


def test_a_journal_is_private_also_if_it_was_not(journal):
    assert journal.path.stat().st_mode & 0o777 == 0o600
    journal.path.chmod(0o644)
    predict(Shouter(), SOURCES, journal=journal)
    assert journal.path.stat().st_mode & 0o777 == 0o600


def test_a_system_gets_batches_and_the_caller_gets_progress():
    system, steps = Shouter(), []
    monitor = Monitor(progress=lambda *step: steps.append(step))
    assert predict(system, SOURCES, monitor=monitor) == SHOUTED
    assert [len(batch) for batch in system.batches] == [3, 3, 1]
    assert steps == [(done, 7) for done in range(8)]


def test_a_system_that_wants_raw_text_gets_it_unless_the_caller_objects():
    system = Shouter()
    system.raw_text = True
    assert predict(system, SOURCES)[0].text == "CAT 0 ISN'T HERE."
    assert predict(system, SOURCES, raw_text=False) == SHOUTED


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (" a\u2028b \n", Answer("a b")),
        ("a\0\ud800", Answer("a\ufffd\ufffd")),
        ("Here it is:\n\nb", Answer("Here it is: b", Flaw.MULTILINE)),
        (" \n", Answer(SOURCES[0], Flaw.EMPTY)),
        (Answer("", Flaw.TRUNCATED), Answer(SOURCES[0], Flaw.TRUNCATED)),
        (Answer("", Flaw.TOO_LONG), Answer(SOURCES[0], Flaw.TOO_LONG)),
        (Answer("No.", Flaw.REFUSED), Answer(SOURCES[0], Flaw.REFUSED)),
        ("I’m sorry, but I can’t help with that.", Answer(SOURCES[0], Flaw.REFUSED)),
        ("Cat 0 is n't here , I can't help .", Answer("Cat 0 is n't here , I can't help .")),
        pytest.param("a " * 5000, Answer(SOURCES[0], Flaw.TRUNCATED), id="loop"),
        pytest.param("a," * 5000, Answer(SOURCES[0], Flaw.TRUNCATED), id="unspaced loop"),
    ],
)
def test_each_answer_becomes_one_line_and_its_flaw_is_reported(given, expected):
    log = []
    assert predict(Fixed(given), SOURCES[:1], monitor=Monitor(log=log.append)) == [expected]
    assert [line.endswith("1 of 1 (line 1).") for line in log] == [True] * bool(expected.flaw)


@pytest.mark.parametrize(
    ("answers", "message"),
    [(["a"], "gave only 1"), (["a", "b", "c"], "gave more"), (["a", None], "line 2 is a NoneType")],
)
def test_answers_that_do_not_match_the_sentences_are_refused(answers, message):
    with pytest.raises(PredictionError, match=message):
        predict(Fixed(*answers), SOURCES[:2])


def test_a_check_that_raises_stops_the_run():
    system = Shouter()

    def check():
        if system.batches:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        predict(system, SOURCES, monitor=Monitor(check=check))
    assert len(system.batches) == 1


def test_a_resumed_run_asks_only_for_what_is_missing(journal):
    system = Shouter()
    assert predict(system, SOURCES, journal=journal) == SHOUTED
    assert system.batches == [SOURCES[3:6], SOURCES[6:]]


def test_a_journal_cut_anywhere_still_gives_the_same_predictions(journal):
    content = journal.path.read_bytes()
    for length in range(0, len(content), 7):
        journal.path.write_bytes(content[:length])
        assert predict(Shouter(), SOURCES, journal=journal) == SHOUTED
        assert predict(Fixed(), SOURCES, journal=journal) == SHOUTED


@pytest.mark.parametrize("flaw", [flaw for flaw in Flaw if flaw is not Flaw.MULTILINE])
def test_a_missing_answer_is_asked_for_again_and_a_flawed_one_is_still_reported(tmp_path, flaw):
    journal, events = Journal(tmp_path / "run.partial", ""), []
    predict(Fixed("a\nb", Answer("Half", flaw)), SOURCES[:2], journal=journal)
    assert "Half" not in journal.path.read_text()
    answers = predict(Fixed("c"), SOURCES[:2], journal=journal, monitor=Monitor(on=events.append))
    assert answers == [Answer("a b", Flaw.MULTILINE), Answer("c")]
    joined = Caveat("The reply was several lines long, so its lines were joined: 1 of 2 (line 1).")
    assert events == [Resumed(1, 2), joined]


@pytest.mark.parametrize(("allowed", "total"), [(0, 1), (1, 6), (1, 90), (4, 200)])
def test_only_a_small_share_of_the_answers_may_be_missing(allowed, total):
    def answers(missing):
        return [Answer("a", Flaw.REFUSED)] * missing + [Answer("a")] * (total - missing)

    check_answered(answers(allowed))
    with pytest.raises(PredictionError, match=f"{allowed + 1} of {total} .* refused"):
        check_answered(answers(allowed + 1))


def test_a_journal_of_version_0_2_goes_on_without_its_missing_answers(tmp_path):
    run = sha256(json.dumps(["shouter", *SOURCES]).encode()).hexdigest()
    rows = [{"spanlock_run": run}, ["cut", "truncated"], ["", "empty", 1], ["kept", None, 4]]
    (path := tmp_path / "run.partial").write_text("".join(f"{json.dumps(it)}\n" for it in rows))
    with pytest.raises(PredictionError, match="other settings"):
        predict(Shouter(), SOURCES, journal=Journal(path, "other"))
    expected = [*SHOUTED[:4], Answer("kept"), *SHOUTED[5:]]
    assert predict(Shouter(), SOURCES, journal=Journal(path, "shouter")) == expected
    assert predict(Fixed(), SOURCES, journal=Journal(path, "shouter")) == expected


def test_a_store_for_a_run_in_turns_can_keep_what_was_refused(tmp_path):
    store, refused = AnswerFile(tmp_path / "answers", ""), Answer("", Flaw.REFUSED)
    store.keeps_missing = True
    assert (
        Runner(Fixed(refused), store).ask(["q"]) == Runner(Fixed(), store).ask(["q"]) == [refused]
    )


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (path := tmp_path / "run.partial").write_text("My notes.\nMore of them.\n")
    with pytest.raises(PredictionError, match="delete the file"):
        predict(Shouter(), SOURCES, journal=Journal(path, ""))
    assert path.read_text() == "My notes.\nMore of them.\n"


def test_a_repeated_run_gets_each_answer_to_a_repeated_question_from_the_store(tmp_path):
    path = tmp_path / "answers"
    first = Runner(Fixed("one", "two"), AnswerFile(path, "mine")).ask(["q", "q"])
    other = Runner(Fixed("other"), AnswerFile(path, "theirs"))
    assert other.ask(["q"]) == [Answer("other")]
    other.forget_all()
    again = Runner(Fixed(), AnswerFile(path, "mine"))
    assert again.ask(["q"]) + again.ask(["q"]) == first == [Answer("one"), Answer("two")]
    assert "other" not in path.read_text()


@pytest.mark.parametrize(("settings", "sources"), [("other", SOURCES), ("shouter", SOURCES[::-1])])
def test_the_answers_of_another_run_are_neither_used_nor_lost(journal, settings, sources):
    content = journal.path.read_bytes()
    with pytest.raises(PredictionError, match="delete the file"):
        predict(Shouter(), sources, journal=Journal(journal.path, settings))
    assert journal.path.read_bytes() == content


def test_a_miscounted_batch_is_forgotten_and_earlier_ones_are_kept(journal):
    with pytest.raises(PredictionError):
        predict(Fixed("shifted"), SOURCES, journal=journal)
    system = Shouter()
    assert predict(system, SOURCES, journal=journal) == SHOUTED
    assert system.batches[0][0] == SOURCES[3]


def test_two_runs_cannot_share_a_journal(journal):
    with journal.open(SOURCES), pytest.raises(PredictionError, match="Another run"):
        predict(Shouter(), SOURCES, journal=journal)
