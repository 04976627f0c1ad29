"""Files made to exhaust the server are refused by a web process that has little memory to spare."""

import gzip
import io
import re
import resource
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.e2e.projects import five_variants, numbered
from tests.operations.campaign import Campaign
from tests.server.lab import codes

MB = 2**20
SPARE = 256 * MB
MEGABYTE_OF_TEXT = (b"a" * 1023 + b"\n") * 1024


@pytest.fixture
def capped(stack):
    """A project, on a web process that has loaded all it needs and may grow by SPARE."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("capping another process's memory needs Linux")
    campaign = Campaign(stack, numbered(1))
    work = campaign.take("annotator1", "annotation")
    stack.api("annotator1").ok("POST", f"annotations/{work['id']}/check/", json=five_variants())
    master = stack.processes["web"].pid
    (pid,) = (
        int(status.parent.name)
        for status in Path("/proc").glob("[0-9]*/status")
        if f"\nPPid:\t{master}\n" in read(status)
    )
    used = 1024 * int(re.search(r"VmData:\s+(\d+)", read(Path(f"/proc/{pid}/status")))[1])
    before = resource.prlimit(pid, resource.RLIMIT_DATA)
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + SPARE, before[1]))
    yield campaign
    resource.prlimit(pid, resource.RLIMIT_DATA, before)


def read(status):
    try:
        return status.read_text()
    except OSError:  # The process has ended.
        return ""


def zip_bomb(member):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as stream,
    ):
        for _ in range(520):
            stream.write(MEGABYTE_OF_TEXT)
    return buffer.getvalue()


def test_oversized_nested_and_bomb_files_are_refused_under_a_memory_cap(capped):
    bomb = zip_bomb("xl/workbook.xml")
    files = {
        "large.txt": MEGABYTE_OF_TEXT * 9,
        "bomb.txt.gz": gzip.compress(MEGABYTE_OF_TEXT) * 1024,
        "bomb.zip": bomb,
        "bomb.xlsx": bomb,
        "nested.json": b"[" * 500_000 + b"]" * 500_000,
        "nested.jsonl": b'{"source":' * 50_000 + b"1" + b"}" * 50_000,
    }
    for name, content in files.items():
        for route in ["corpora", "releases"]:
            answer = capped.admin.post(
                f"{capped.path}{route}/", {"name": "Hostile"}, files={"file": (name, content)}
            )
            assert answer.status_code == (413 if name == "large.txt" else 400), (name, answer.text)
    assert (capped.count("corpora_corpus"), capped.count("releases_release")) == (1, 0)


def test_a_huge_upload_is_refused_before_a_byte_of_it_is_sent(stack):
    headers = {
        "Host": "localhost",
        "X-Forwarded-Proto": "https",
        "Authorization": f"Bearer {stack.tokens['admin']}",
        "Content-Type": "multipart/form-data; boundary=b",
        "Content-Length": str(2**40),
    }
    with closing(HTTPConnection(stack.web, timeout=60)) as connection:
        connection.request("POST", "/api/v1/restores/", headers=headers)
        assert connection.getresponse().status == 413


def test_a_body_without_a_length_is_told_so(stack):
    answer = stack.api("admin").post("projects/", data=iter([b"{}"]))
    assert (answer.status_code, codes(answer)) == (411, ["length_required"])
