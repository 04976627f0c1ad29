import io
from dataclasses import replace
from zipfile import ZipFile

import pyarrow.parquet
import pytest

from spanlock.formats.jsonl import from_json
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo


def files(cases, **info):
    content = b"".join(write_release(cases, ReleaseInfo(name="A", version="1", **info)))
    with ZipFile(io.BytesIO(content)) as archive:
        return {name.removeprefix("A-1/"): archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        ("CC BY-NC-SA 4.0", 'license: "cc-by-nc-sa-4.0"\ntags'),
        ("MIT License", 'license: "mit"\ntags'),
        ("Research only!", 'license: "other"\nlicense_name: "research-only"'),
    ],
)
def test_the_cards_licence_is_one_that_the_hub_knows(given, fields, cases):
    found = files(cases, license=given, terms="Ask first.")
    assert fields in found["README.md"].decode()
    assert found.get("LICENSE") == (
        b"Research only!\n\nAsk first.\n" if "other" in fields else None
    )


def test_date_like_ids_go_to_datasets_as_typed_text(cases):
    assert b"parquet" not in files(cases)["README.md"]
    cases = [replace(case, id=f"2024-01-0{day}") for day, case in enumerate(cases, 1)]
    found = files(cases)
    assert b'"path": ["data/essays/test.parquet"]' in found["README.md"]
    table = pyarrow.parquet.read_table(io.BytesIO(found["data/essays/test.parquet"]))
    assert list(map(from_json, table.to_pylist())) == [cases[1]]
    assert files(cases) == found
