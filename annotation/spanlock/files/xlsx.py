"""A workbook of one sheet in which every cell is text, written as a stream.

Libraries that can write any workbook take ten times as long, and send nothing until they finish.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from string import ascii_uppercase

from spanlock.errors import InputError, Problem
from spanlock.files.problems import quoted
from spanlock.files.workbooks import MAX_ROWS
from spanlock.files.zips import write_zip

MAX_CELL_CHARACTERS = 32_767  # Excel's own.

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>
</Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/>
</Relationships>""",
    "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_LINKS}">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="Sentences" sheetId="1" r:id="rId1"/></sheets>
</workbook>""",
    # Style 1 has format 49, "Text", so that a cell stays text even after someone edits it.
    "xl/styles.xml": f"""<styleSheet {_MAIN}>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2">
<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="2">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>""",
}
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)
# What XML cannot hold is written as `_xHHHH_`, and so is an underscore that looks like that.
_CODED = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_xlsx(rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """The workbook in pieces. The first of `rows` is the header."""
    parts = [(name, [f"{_DECLARATION}{xml}".encode()]) for name, xml in _PARTS.items()]
    return write_zip([*parts, ("xl/worksheets/sheet1.xml", map(str.encode, _sheet(iter(rows))))])


def _sheet(rows: Iterator[Sequence[str]]) -> Iterator[str]:
    header = next(rows)
    yield f"{_DECLARATION}<worksheet {_MAIN}>{_FROZEN_HEADER}<cols>"
    for at, name in enumerate(header, 1):
        width = 70 if name in ("source", "target") else 14
        yield f'<col min="{at}" max="{at}" width="{width}" style="1" customWidth="1"/>'
    yield "</cols><sheetData>"
    letters = ["".join(it) for size in (1, 2, 3) for it in product(ascii_uppercase, repeat=size)]
    for number, row in enumerate(chain([header], rows), 1):
        if number > MAX_ROWS:
            raise _too_much(f"There are too many rows: a sheet can have at most {MAX_ROWS:,}.")
        yield _row(str(number), letters, row)
    yield "</sheetData></worksheet>"


def _row(number: str, letters: Sequence[str], texts: Sequence[str]) -> str:
    """Empty cells are written too, so that readers find every row equally wide."""
    whole = "".join(texts)
    is_plain = whole.isprintable() and not any(mark in whole for mark in ("&", "<", ">", "_x"))
    if not is_plain or 2 * len(whole) > MAX_CELL_CHARACTERS:
        texts = list(map(_escaped, texts))
    cells = [
        f'<c r="{letter}{number}" s="1" t="inlineStr">'
        f'<is><t xml:space="preserve">{text}</t></is></c>'
        if text
        else f'<c r="{letter}{number}" s="1"/>'
        for letter, text in zip(letters, texts, strict=False)
    ]
    return f'<row r="{number}">{"".join(cells)}</row>'


def is_too_long(text: str) -> bool:
    """Whether no cell can hold `text`. Excel counts an emoji as two characters."""
    return 2 * len(text) > MAX_CELL_CHARACTERS < len(text.encode("utf-16-le")) // 2


def _escaped(text: str) -> str:
    if is_too_long(text):
        raise _too_much(
            f"{quoted(text)} is too long: a cell can have at most {MAX_CELL_CHARACTERS:,}"
            " characters."
        )
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _too_much(cause: str) -> InputError:
    return InputError(Problem("not_xlsx", f"{cause} Export CSV or JSONL instead."))
