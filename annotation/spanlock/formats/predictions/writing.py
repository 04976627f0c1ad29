"""Predictions, written in the form that a file's name promises."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from spanlock.files.inputs import unpacked_name
from spanlock.files.spreadsheets import write_csv
from spanlock.files.xlsx import write_xlsx
from spanlock.files.zips import write_zip
from spanlock.formats.jsonl import json_line


def write_predictions(texts: Sequence[str], name: str) -> Iterator[bytes]:
    """One a line, unless the name ends like that of a table, a JSON file or a zip archive."""
    rows = [("index", "prediction"), *((str(n), text) for n, text in enumerate(texts, 1))]
    lines = (f"{text}\n".encode() for text in texts)
    match PurePath(unpacked_name(name)).suffix:
        case ".jsonl":
            return (json_line({"prediction": text}) for text in texts)
        case ".json":
            return iter([json_line({"predictions": texts})])
        case ".csv":
            return write_csv(rows)
        case ".tsv":
            return write_csv(rows, "\t")
        case ".xlsx":
            return write_xlsx(rows)
        case ".zip":
            return write_zip([("predictions.txt", lines)])
    return lines
