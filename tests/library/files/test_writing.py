import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spanlock.files.writing import write_atomically, write_text


@pytest.mark.parametrize("name", ["out.txt", "out.txt.gz"])
@pytest.mark.parametrize("before", [{}, {"content": b"before"}])
def test_a_full_disk_changes_nothing_and_the_error_names_the_file(
    tmp_path, full_disk, name, before
):
    path = tmp_path / name
    if before:
        path.write_bytes(before["content"])
    with pytest.raises(OSError, match=name), full_disk():
        write_text(path, "longer than the room that is left")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == list(before.values())


def test_a_block_that_fails_sends_nothing_to_standard_output(capsysbinary):
    with pytest.raises(ZeroDivisionError), write_atomically(Path("-")) as file:
        file.write(b"half") / 0
    write_text(Path("-"), "whole")
    assert capsysbinary.readouterr().out == b"whole"


def test_a_gz_name_is_compressed_unless_the_caller_declines(tmp_path):
    write_text(path := tmp_path / "a.gz", "café")
    assert gzip.decompress(path.read_bytes()).decode() == "café"
    with write_atomically(path, gzip=False) as file:
        file.write(b"as it is")
    assert path.read_bytes() == b"as it is"


def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(tmp_path):
    with write_atomically(real := tmp_path / "real", private=True):
        pass
    (link := tmp_path / "link").symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        write_text(pipe, "sent")
    assert (received.result(), pipe.is_fifo()) == ("sent", True)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_that_the_shell_appends_to_a_file_is_appended(tmp_path, name):
    (log := tmp_path / "log").write_text("one ")
    code = f"from spanlock.files.writing import *; write_text(Path('{name}'), 'two')"
    with log.open("a") as stdout:
        subprocess.run([sys.executable, "-c", code], stdout=stdout, check=True)
    assert log.read_text() == "one two"
