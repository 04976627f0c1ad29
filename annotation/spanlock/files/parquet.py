"""The rows of a Parquet file."""

from collections.abc import Iterator
from typing import IO, Any

from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.records import Record, is_storable_json
from spanlock.files.text import check_unpacked

# pyarrow is imported where it is used, because it is slow to load and most files are text.
# ruff: noqa: PLC0415


def is_parquet(file: InputFile) -> bool:
    """Whether `file` is a Parquet file, whatever its name."""
    with file.open() as stream:
        return stream.read(5) == b"PAR1\x15"


def read_parquet(file: InputFile) -> Iterator[Record]:
    """Each row as a mapping, with its number from 1 in place of a line. Times come as text."""
    from pyarrow import ArrowException, parquet, schema

    with file.open() as stream:
        try:
            table = parquet.ParquetFile(stream)
            limits.check_count(table.metadata.num_rows, file.name)
            size, packed = 0, file.size()
            for part in _sizes(stream, table.metadata):
                check_unpacked(file, size := size + part, packed)
            fields = [x for x in table.schema_arrow if not x.name.startswith("__index_")]
            plain = schema(map(_without_times, fields))
            batches = table.iter_batches(256, columns=plain.names, use_threads=False)
            rows = (row for batch in batches for row in batch.cast(plain).to_pylist())
            for number, row in enumerate(rows, 1):
                if not is_storable_json(row):
                    detail = "The row contains a NUL character, which is not text. Remove it."
                    raise file.error("nul_character", detail, number)
                yield Record(number, row)
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            detail = "The Parquet file is damaged or incomplete. Copy or save it again."
            raise file.error("damaged_file", detail) from error


def _without_times(field: Any) -> Any:
    """The field with text for its times, as Python's own cannot hold nanoseconds."""
    from pyarrow import large_list, string, struct, types

    kind = field.type
    if types.is_struct(kind):
        return field.with_type(struct(map(_without_times, kind)))
    if types.is_list(kind) or types.is_large_list(kind):
        return field.with_type(large_list(_without_times(kind.value_field)))
    return field.with_type(string()) if types.is_temporal(kind) else field


def _sizes(stream: IO[bytes], metadata: Any) -> Iterator[int]:
    """The bytes that the values take once they are read, in parts that are each safe to find.

    Parquet stores a repeated value once, so the stated sizes are not enough.
    """
    from pyarrow import parquet

    for number, column in enumerate(metadata.schema):
        for group in range(metadata.num_row_groups):
            chunk = metadata.row_group(group).column(number)
            stated = chunk.total_uncompressed_size
            yield stated + chunk.num_values * max(column.length, 4)
            if column.physical_type != "BYTE_ARRAY":
                continue
            if not any(name.startswith("DELTA") for name in chunk.encodings):
                table = parquet.ParquetFile(stream, metadata=metadata, read_dictionary=[number])
                yield from map(_text_size, table.read_row_group(group, [column.path])[0].chunks)
            elif column.max_repetition_level:
                yield stated * (chunk.num_values - metadata.row_group(group).num_rows)
            else:
                # These can't be read as a dictionary. No value is longer than all of them together.
                rows = max(1, limits.PACKING_JUDGED_FROM // max(stated, 1))
                table = parquet.ParquetFile(stream, metadata=metadata)
                yield from (x.nbytes for x in table.iter_batches(rows, [group], [column.path]))


def _text_size(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths, min_count=0).as_py())
    if types.is_struct(array.type):
        return sum(map(_text_size, array.flatten()))
    return _text_size(array.values) if types.is_nested(array.type) else int(array.nbytes)
