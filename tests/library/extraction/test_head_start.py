"""Each test runs in a process of its own, since one with other threads must not fork."""

import json
import os
import subprocess
import sys
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")

START = """
import json, multiprocessing, os, sys
from spanlock.extraction import do_without_torch
from spanlock.extraction.head_start import head_start, where_model_is

do_without_torch()
HERE = os.getpid()

def divide(number):
    if number == 2 and os.getpid() != HERE:
        os._exit(9)
    return 6 // number, "here" if os.getpid() == HERE else "there"
"""


def printed(code, **settings):
    command = [sys.executable, "-c", START + dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_command_gets_tokens_and_edits_without_loading_spacy(tmp_path):
    code = """
        from spanlock.extraction.cached import Request, find_edits, retokenize
        with head_start(2):
            request = Request(*retokenize(["He go.", "He goes."]), typed=True)
            ((edit,),) = find_edits([request], jobs=2)
        print(json.dumps([edit.type, "spacy" in sys.modules, multiprocessing.active_children()]))
    """
    assert printed(code, SPANLOCK_CACHE_DIR=str(tmp_path)) == [["R:VERB:SVA", False, []]]


def test_what_a_dead_process_left_is_done_here():
    code = """
        with head_start(2):
            for tasks in ([1], [3, 2, 1], [1]):
                print(json.dumps(list(where_model_is(divide, tasks, 1))))
    """
    assert printed(code) == [
        [[6, "there"]],
        [[2, "there"], [3, "here"], [6, "here"]],
        [[6, "here"]],
    ]


def test_an_error_is_raised_in_the_command_and_shown_nowhere_else():
    code = """
        try:
            with head_start(2):
                list(where_model_is(divide, [1, 0], 1))
        except ZeroDivisionError:
            print(multiprocessing.active_children())
    """
    assert printed(code) == [[]]


def test_results_that_one_caller_left_do_not_reach_the_next():
    code = """
        with head_start(2):
            next(where_model_is(divide, [1, 1], 1))
            print(json.dumps(list(where_model_is(divide, [3], 1))))
    """
    assert printed(code) == [[[2, "here"]]]


def test_nothing_starts_where_the_model_is_missing(tmp_path):
    code = """
        with head_start(2):
            print(len(multiprocessing.active_children()))
    """
    assert printed(code, SPANLOCK_SPACY_MODEL=str(tmp_path)) == [0]
