import multiprocessing
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from spanlock import extraction
from spanlock.cases import Pair
from spanlock.edits import apply
from spanlock.extraction import extract, pipeline, tokenize
from spanlock.extraction.cached import retokenize
from spanlock.extraction.workers import in_order
from spanlock.locks import Lock

PAIRS = [Pair(f"{'Now ' * n}he go home .", f"{'Now ' * n}he goes home .") for n in range(12)]


def starts(found):
    return [edits[0].start for edits in found]


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)


def test_edits_are_typed():
    assert list(extract(PAIRS[:1])) == [(Lock(1, 2, "goes", "R:VERB:SVA"),)]


def test_importing_and_signing_do_not_load_spacy():
    code = "import sys, spanlock.scoring as s; s.signature(); print('spacy' in sys.modules)"
    assert python(code).stdout == "False\n"


def test_spacy_loads_without_torch_which_can_still_be_found():
    code = (
        "import sys; from spanlock.extraction import *; do_without_torch(); tokenize('a');"
        "from importlib.util import find_spec; print('torch' in sys.modules); find_spec('torch')"
    )
    result = python(code)
    assert (result.stdout, result.returncode) == ("False\n", 0)


def test_an_endless_stream_is_answered_as_it_comes():
    pairs = (Pair(f"Room {number} is free .", f"Room {number} is free .") for number in count())
    assert list(islice(extract(pairs), 3)) == [(), (), ()]


def test_several_processes_keep_the_order(monkeypatch):
    monkeypatch.setattr(extraction, "BATCH_CHARACTERS", 50)
    assert starts(extract(PAIRS, jobs=2)) == list(range(1, 13))


def slowly_with_pid(number):
    time.sleep(0.02)
    return 6 // number, os.getpid()


def test_this_process_is_one_of_the_jobs():
    found = list(in_order(slowly_with_pid, [1, 2, 3] * 4, jobs=2))
    assert [result for result, _ in found] == [6, 3, 2] * 4
    assert len(pids := {pid for _, pid in found}) == 2
    assert os.getpid() in pids


@pytest.mark.parametrize("tasks", [[0, 1, 1], [1, 1, 0]], ids=["there", "here"])
def test_an_error_in_any_process_is_raised_and_leaves_none_running(tasks):
    before = multiprocessing.active_children()
    with pytest.raises(ZeroDivisionError):
        list(in_order(slowly_with_pid, tasks, jobs=2))
    assert multiprocessing.active_children() == before


def test_a_daemonic_process_works_alone(monkeypatch):
    monkeypatch.setattr(extraction, "BATCH_CHARACTERS", 50)
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    child = context.Process(target=lambda: queue.put(starts(extract(PAIRS, jobs=2))), daemon=True)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert queue.get() == list(range(1, 13))


def test_threads_may_extract_at_once():
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda pair: next(extract([pair])), PAIRS)
        assert starts(found) == list(range(1, 13))


def test_a_swollen_vocabulary_is_dropped(monkeypatch):
    with pipeline.shared_parser() as parser:
        monkeypatch.setattr(pipeline, "MOST_STRINGS", len(parser.nlp.vocab.strings))
    tokenize("zzyzxish")
    with pipeline.shared_parser() as parser:
        assert "zzyzxish" not in parser.nlp.vocab.strings


@pytest.mark.parametrize("kind", ["loop", "unrelated"])
def test_a_runaway_output_gets_edits_that_rebuild_it(kind):
    source = [
        "My",
        "brother",
        "have",
        "never",
        "seen",
        "the",
        "sea",
        ",",
        "although",
        "he",
        "live",
        "quite",
        "near",
        "to",
        "it",
        ".",
    ]
    if kind == "loop":
        output = (source[:3] + ["I", "think", "that", "it", "is", "good", ";"] * 150)[:1000]
    else:
        words = ["quartz", "under", "singing", "nine", "of", "purple", "why", "ran", "!"]
        output = random.Random(1).choices(words, k=200)
    (edits,) = extract([Pair(" ".join(source), " ".join(output))])
    assert apply(source, [edit.edit for edit in edits]) == tuple(output)


def test_retokenising_is_spacys_tokenising():
    texts = ["I 'm late ,  are n't I ?", "I'm well-off (e.g. $5).", "plain words", "", "can not"]
    assert retokenize(texts) == [" ".join(tokenize(text)) for text in texts]
