import multiprocessing
import sqlite3
from contextlib import closing

import pytest

from spanlock.extraction import cache, cached
from spanlock.extraction.batch import Request
from spanlock.extraction.cache import Cache
from spanlock.extraction.parser import Parser
from spanlock.locks import Lock


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("SPANLOCK_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "cache.sqlite3"


def find():
    return list(cached.find_edits([Request("a b", "a c", False)], jobs=1))


def test_a_pair_is_extracted_only_once(file, monkeypatch):
    first = find()
    monkeypatch.setattr(cached, "extract_batch", None)
    assert find() == first == [(Lock(1, 2, "c", ""),)]


def test_new_predictions_do_not_have_their_source_parsed_again(file, monkeypatch):
    def mixed_run(target):
        requests = [Request("We watch it", target, False)]
        return list(cached.find_edits(requests, jobs=1))

    mixed_run("We look at it")
    parsed, parse = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda self, new: parsed.extend(new) or parse(self, new))
    assert mixed_run("We stare at it") == [(Lock(1, 2, "stare at", ""),)]
    assert parsed == [["We", "stare", "at", "it"]]


def test_another_version_does_not_see_the_answers(file, monkeypatch):
    Cache("edits").put({"question": "answer"})
    monkeypatch.setattr(cache, "versions", lambda: {"errant": "9"})
    assert Cache("edits").get(["question"]) == {}


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 500, lambda data: data[:5000]])
def test_a_corrupt_file_is_replaced(file, damage):
    expected = find()
    file.write_bytes(damage(file.read_bytes()))
    assert find() == expected
    Cache("edits").put({"question": "answer"})
    assert Cache("edits").get(["question"]) == {"question": "answer"}


def test_an_altered_answer_is_not_believed(file):
    expected = find()
    file.write_bytes(file.read_bytes().replace(b'"c"', b'"x"'))
    assert find() == expected


def test_a_cache_that_cannot_be_written_is_done_without(file):
    file.parent.write_text("A file stands where the folder should be.")
    assert find() == [(Lock(1, 2, "c", ""),)]


def test_a_read_only_cache_is_still_read(file):
    Cache("edits").put({"question": "answer"})
    file.chmod(0o400)
    Cache("edits").put({"another": "answer"})
    assert Cache("edits").get(["question"]) == {"question": "answer"}


def test_a_locked_cache_is_passed_over_and_kept(file, monkeypatch):
    monkeypatch.setattr(cache, "WAIT_SECONDS", 0)
    Cache("edits").put({"question": "answer"})
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert find() == [(Lock(1, 2, "c", ""),)]
    assert Cache("edits").get(["question"]) == {"question": "answer"}


def test_processes_may_write_at_once(file):
    parts = [{f"{part} {n}": str(n) for n in range(500)} for part in range(4)]
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=Cache("edits").put, args=[part]) for part in parts]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [Cache("edits").get(part) for part in parts] == parts


def test_the_oldest_answers_go_when_it_is_full(file, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 2)
    Cache("edits").put(dict.fromkeys("abc", "answer"))
    assert set(Cache("edits").get("abc")) == {"b", "c"}


def test_known_repeated_and_new_pairs_keep_their_order(file, monkeypatch):
    monkeypatch.setattr(cached, "BATCH_CHARACTERS", 12)
    targets = ["b", "known", "a", "c", "b", "d", "e", "known", "f", "g", "h", "c"]
    list(cached.find_edits([Request("a", "known", False)], jobs=1))
    before = multiprocessing.active_children()

    found = cached.find_edits([Request("a", target, False) for target in targets], jobs=2)

    corrections = [[edit.correction for edit in next(found)] for _ in targets]
    assert corrections == [[] if target == "a" else [target] for target in targets]
    assert multiprocessing.active_children() == before
