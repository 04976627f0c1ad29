import pytest

from spanlock.files.limits import MAX_TOKENS
from spanlock.systems import Answer, Flaw, Journal, Monitor, predict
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
        (" \n", Answer("", Flaw.EMPTY)),
        (Answer("", Flaw.TRUNCATED), Answer("", Flaw.TRUNCATED)),
        (Answer("", Flaw.TOO_LONG), Answer(SOURCES[0], Flaw.TOO_LONG)),
        (Answer("No.", Flaw.REFUSED), Answer(SOURCES[0], Flaw.REFUSED)),
        pytest.param("a " * 5000, Answer(" ".join("a" * MAX_TOKENS), Flaw.TRUNCATED), id="loop"),
        pytest.param("a," * 5000, Answer("a," * 1500, Flaw.TRUNCATED), id="unspaced loop"),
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


def test_a_journal_cut_at_any_byte_still_gives_the_same_predictions(journal):
    content = journal.path.read_bytes()
    for length in range(len(content)):
        journal.path.write_bytes(content[:length])
        assert predict(Shouter(), SOURCES, journal=journal) == SHOUTED
        assert predict(Fixed(), SOURCES, journal=journal) == SHOUTED


def test_flaws_are_still_reported_after_resuming(tmp_path):
    journal, log = Journal(tmp_path / "run.partial", ""), []
    predict(Fixed("a", ""), SOURCES[:2], journal=journal)
    predict(Fixed(), SOURCES[:2], journal=journal, monitor=Monitor(log=log.append))
    assert "Empty answer" in log[-1]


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
