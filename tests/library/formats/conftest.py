from io import BytesIO

import openpyxl
import pytest

from spanlock.cases import Approval, Case, Origin, Pair, Provenance, Variant
from spanlock.edits import Edit
from spanlock.errors import InputError
from spanlock.formats.corpus import CorpusOptions, read_corpus
from spanlock.formats.files import InputFile
from spanlock.locks import Lock


class Reader:
    """Reads contents as files with the given name, and keeps the warnings."""

    def __init__(self):
        self.warnings = []

    def __call__(self, *contents, name="corpus", **options):
        files = [
            InputFile.from_bytes(name, content.encode() if isinstance(content, str) else content)
            for content in contents
        ]
        return list(read_corpus(files, CorpusOptions(**options), warn=self.warnings.append))

    def pairs(self, *contents, **options):
        return [(sentence.source, sentence.target) for sentence in self(*contents, **options)]

    def refusal(self, *contents, **options):
        with pytest.raises(InputError) as caught:
            self(*contents, **options)
        return caught.value

    def problems(self, *contents, **options):
        return [(p.code, p.line) for p in self.refusal(*contents, **options).problems]

    @property
    def warned(self):
        return [(warning.code, warning.line) for warning in self.warnings]


@pytest.fixture
def read():
    return Reader()


@pytest.fixture
def workbook():
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(file := BytesIO())
        return file.getvalue()

    return save


@pytest.fixture
def cases():
    made = Provenance(Origin.PERSON, Approval.REVIEWED, "annotator-1", 2, True)
    return [
        Case(
            Pair(f"Ann like {noun} .", f"Ann likes {noun} ."),
            (
                Variant(
                    f"Now Ann like {noun} .", f"Now Ann likes {noun} .", (Edit(0, 0, "Now"),), made
                ),
            ),
            id=f"c{number}",
            subset=subset,
            split=split,
            locks=(Lock(1, 2, "likes", "R:VERB:SVA"),),
            extra={"level": "B1"},
        )
        for number, (noun, subset, split) in enumerate(
            [("tea", "mail", "train"), ("café", "essays", "test"), ("rain", "mail", "test")], 1
        )
    ]
