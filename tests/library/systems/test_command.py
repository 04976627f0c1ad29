import os
import time

import pytest

from spanlock.systems import Journal, Monitor, predict
from spanlock.systems.command import CommandSystem
from spanlock.systems.protocol import PredictionError

SOURCES = ["he go home .", "café $(exit 1) ; {output} `x`", "we go out ."]
CORRECTED = [source.replace("go", "went") for source in SOURCES]


def run(command, sources=SOURCES, **options):
    return [answer.text for answer in predict(CommandSystem(command), sources, **options)]


@pytest.mark.parametrize(
    "command",
    [
        "sed s/go/went/",
        "sed s/go/went/ {input} | awk '{print}'",
        "echo chatter; sed s/go/went/ {input} > {output}",
        'printf %s "$(sed s/go/went/)"',
        "sed s/go/went/ | awk '{printf \"%s\\r\\n\", $0}'",
    ],
)
def test_a_program_corrects_lines_through_streams_or_files(command):
    assert run(command) == CORRECTED


def test_more_text_than_a_pipe_holds_passes_through_one_process():
    sources = SOURCES * 5000
    assert run("awk '{print NR, $0}'", sources)[-1] == f"15000 {SOURCES[-1]}"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("head -n 2", "3 sentences and gave only 2"),
        ("echo Loading; cat", "gave more .* It began: “Loading”"),
        ("yes", "gave more"),
        ("cat; exit 3", "status 3"),
        ("spanlock-no-such-program", "status 127"),
        ("kill -9 $$", "signal 9"),
        ("true {output}", "without writing"),
        (r"printf 'a\n\377\n'", "Line 2 .* not UTF-8"),
    ],
)
def test_a_program_that_misbehaves_is_an_error(command, message):
    with pytest.raises(PredictionError, match=message):
        run(command)


def test_a_failing_programs_complaint_is_not_kept_as_a_prediction(tmp_path):
    journal = Journal(tmp_path / "run.partial", "")
    with pytest.raises(PredictionError):
        run("echo No such model; exit 1", journal=journal)
    assert run("cat", journal=journal) == SOURCES


@pytest.mark.parametrize("command", ["sleep 60", "sleep 60 # {output}", "exec >&-; sleep 60"])
def test_a_program_that_hangs_is_cancelled_at_once(command):
    started, checks = time.monotonic(), iter(range(3))

    def check():
        if next(checks, None) is None:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run(command, monitor=Monitor(check=check))
    assert time.monotonic() - started < 30


def test_stopping_a_run_stops_what_the_command_started(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)

    def progress(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(f"(echo a; sleep 20; echo alive >&3) 3>{pipe} | cat", monitor=Monitor(progress))
    os.set_blocking(reader, True)
    with os.fdopen(reader) as stream:
        assert stream.read() == ""
