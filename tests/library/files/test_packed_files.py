"""Small files that unpack to far more, and Parquet's own types."""

from io import BytesIO

import pyarrow as pa
import pytest
from pyarrow import parquet
from xlsxwriter import Workbook

from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.parquet import read_parquet
from spanlock.files.workbooks import check_length, read_sheet
from spanlock.files.zips import read_members, write_zip

LONG = "word " * 6_000
REPEATED = pa.DictionaryArray.from_arrays([0] * 2_000, [LONG])
DELTA = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}


def saved(column, **options):
    table = pa.table({"source": column})
    parquet.write_table(table, file := BytesIO(), compression="zstd", store_schema=False, **options)
    return InputFile.from_bytes("corpus", file.getvalue())


def refusal(read):
    with pytest.raises(InputError) as caught:
        read()
    return caught.value.problems[0].code


@pytest.mark.parametrize("options", [{}, DELTA])
@pytest.mark.parametrize(
    "shaped",
    [
        lambda values: values,
        lambda values: pa.ListArray.from_arrays([0, len(values)], values),
        lambda values: pa.StructArray.from_arrays([values, values], ["a", "b"]),
    ],
)
def test_one_long_value_on_many_rows_of_parquet_is_refused_before_the_first(shaped, options):
    assert refusal(lambda: next(read_parquet(saved(shaped(REPEATED), **options)))) == "too_large"
    few = shaped(pa.array(["a", None, "b"]))
    assert [row["source"] for _, row in read_parquet(saved(few, **options))] == few.to_pylist()


def test_one_long_text_in_many_cells_of_a_workbook_is_refused():
    with Workbook(content := BytesIO()) as book:
        book.add_worksheet("Data").write_column(0, 0, [LONG] * 2_000)
    file = InputFile.from_bytes("corpus", content.getvalue())
    assert refusal(lambda: check_length(file)) == "too_large"
    assert refusal(lambda: list(read_sheet(file, "Data"))) == "too_large"


def test_a_zip_bomb_is_refused():
    content = b"".join(write_zip([("para.txt", [bytes(2**20)] * 20)]))
    assert refusal(lambda: read_members(InputFile.from_bytes("bomb", content))) == "too_large"


def test_nanosecond_times_in_parquet_are_text_at_any_depth():
    times = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    column = pa.StructArray.from_arrays(
        [times, pa.ListArray.from_arrays([0, 1], times)], ["made", "seen"]
    )
    text = "2023-11-14 22:13:20.123456789"
    assert next(read_parquet(saved(times))).value == {"source": text}
    assert next(read_parquet(saved(column))).value == {"source": {"made": text, "seen": [text]}}
