"""Cells that are not what they seem: lists, joined corrections and sheets' errors."""

import ast
import re
import warnings

from rapidfuzz.fuzz import ratio

from spanlock.files.problems import quoted
from spanlock.files.workbooks import Uncalculated

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM = re.compile(rf"({_STRING})|None|nan|null")
_ITEMS = rf"\s*+(?:(?:np\.str_\((?:{_STRING})\)|{_STRING}|None|nan|null)\s*+,?\s*+)*+"
_LIST = re.compile(rf"\[{_ITEMS}\]|array\(\[{_ITEMS}\](?:,\s*dtype=[^)]*)?\)")
_TUPLE = re.compile(rf"\((?:(?:{_STRING}),\s*+)++(?:{_STRING})?\)")
_OPENS_A_LIST = re.compile(r"""\[['"]\w.*[^\]]""", re.DOTALL)
_BYTES = re.compile(rf"b(?:{_STRING})")
# Excel translates most errors, as in #WERT! and #¡VALOR!. LibreOffice numbers some.
_ERROR_NAMES = (
    "NULL|VALUE|REF|NAME|NUM|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|WERT|BEZUG|ZAHL"
    "|VALEUR|NOM|NOMBRE|NUL|VALOR|NULO|NÚM|NOME|VALORE|RIF|WAARDE|VERW|NAAM|GETAL|ARG|ADR|NAZWA"
    r"|LICZBA|HODNOTA|ODKAZ|NÁZEV|ЗНАЧ|ССЫЛКА|ИМЯ|ЧИСЛО|ПУСТО|\w+/0"
)
_ERROR = re.compile(
    rf"#(?:N/[ADB]|NV|Н/Д|GETTING_DATA|[¡¿]?(?:{_ERROR_NAMES})[!?])|Err:\d{{3}}|nan|NaN|<NA>"
)
# As in <del>go</del><ins>goes</ins> or {go=>goes:::…}, where the bare text is neither side's.
_BOTH_SIDES = re.compile(r"</(?:i|del|err|error)>\s*<(?:c|ins|cor|corr|correction)>|=>[^{}]*:::")
_OBJECT = re.compile(r'\{\s*"\w+"\s*:.*\}', re.DOTALL)
_FENCE = re.compile(r"^\s*(?:```|~~~)[\w+-]*\s*$", re.MULTILINE)
_JOINT = re.compile(r"[#|\t\n;；]+| /+ |<sep>|\[SEP\]")


def as_list(cell: str) -> list[str] | None:
    """The items, if `cell` is a list of strings as Python, NumPy or JSON writes one."""
    if not (_LIST.fullmatch(cell) or _TUPLE.fullmatch(cell)):
        return None
    strings = _ITEM.findall(cell.rpartition("]")[0] if cell.startswith("array") else cell)
    with warnings.catch_warnings(action="ignore"):  # About escapes that Python does not know.
        try:
            items = [ast.literal_eval(string or "''") for string in strings]
            # JSON writes an emoji as two halves.
            return [x.encode("utf-16", "surrogatepass").decode("utf-16") for x in items]
        except (SyntaxError, ValueError):
            return None


def corrections_in(cell: str, source: str) -> list[str]:
    """The corrections that `cell` joins with `#`, `|` or the like; as a rule, just `cell`.

    Each must be a correction of the whole `source`. The clauses of one sentence are not.
    """
    if len(cell) < 1.5 * len(source) or len(source) < 5:
        return [cell]
    for joint in dict.fromkeys(_JOINT.findall(cell)):
        parts = [part for part in cell.split(joint) if part.strip()]
        fits = [ratio(source, part.strip()) for part in parts]
        if len(parts) > 1 and min(fits) >= 50 and max(fits) > ratio(source, cell):
            return parts
    return [cell]


def joined_if_tokens(value: object, source: str = "") -> object:
    """A list of tokens as its sentence, and any other `value` as it is.

    References of one word each have no spaces either, but each alone is closer to their `source`.
    """
    if not isinstance(value, list) or len(value) < 2:
        return value
    if not all(isinstance(item, str) and " " not in item for item in value):
        return value
    text = " ".join(value)
    is_closer = all(ratio(source, text) > ratio(source, item) for item in value)
    return text if is_closer or not source else value


def fence_in(text: str) -> str | None:
    """What to say of `text` if it has a line that opens or closes a block of code in Markdown."""
    if ("```" in text or "~~~" in text) and (fence := _FENCE.search(text)):
        return (
            f"the Markdown code fence {quoted(fence[0].strip())}. Remove both the opening and the"
            " closing fence."
        )
    return None


def what_is_wrong(cell: str, source: object) -> str | None:
    """What `cell`, in the row of `source`, holds in place of a sentence, and the fix."""
    if isinstance(cell, Uncalculated):
        return (
            "a formula with no stored result. Open the workbook in a spreadsheet program and save"
            " it. If this is text, put an apostrophe before it."
        )
    if _ERROR.fullmatch(cell):
        return f"{quoted(cell)}, which marks an error or a missing value. Replace it with the text."
    if _BYTES.fullmatch(cell):
        return "bytes as Python prints them, b'…'. Decode the text before you save it."
    if _BOTH_SIDES.search(cell):
        return (
            "an error and its correction in tags. Write the sentence and its correction separately,"
            " without tags."
        )
    if _OBJECT.fullmatch(cell) and not _OBJECT.fullmatch(str(source)):
        return "a JSON object. Replace it with only the sentence."
    if _OPENS_A_LIST.fullmatch(cell) and "]" not in cell:
        return "an incomplete list. Complete it."
    return fence_in(cell)
